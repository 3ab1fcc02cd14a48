#include "host/io/cameras/number_rows.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

namespace recto {
namespace {

// A title, a row of names, or a line such as "Camera 2".
bool is_text_row(const RowReader& row) {
  const auto numbers = std::count_if(row.cells().begin(), row.cells().end(), holds_number);
  return !holds_number(row.text(0)) && (numbers == 0 || (numbers == 1 && row.width() == 2));
}

// Names in the first column. A column with even one number in it is a camera with a bad cell.
bool has_row_labels(const Table& table) {
  for (RowReader row = table.rows(); row.next();) {
    if (!is_text_row(row) && (holds_number(row.text(0)) || is_missing_value(row.text(0))))
      return false;
  }
  return true;
}

}  // namespace

NumberRows read_number_rows(const Table& table) {
  const bool has_label = has_row_labels(table);
  NumberRows rows;
  std::vector<std::string> above;
  for (RowReader row = table.rows(); row.next();) {
    const bool between_cameras =
        rows.empty() || (rows.size() % 3 == 0 && rows[0].numbers.size() == 4);
    if (between_cameras && is_text_row(row)) {
      above.assign(row.cells().begin(), row.cells().begin() + row.width());
      continue;
    }

    NumberRow read{.above = std::exchange(above, {}), .line = row.line()};
    if (has_label) read.label = row.name(0);
    for (std::size_t i = has_label; i < row.width(); ++i) read.numbers.push_back(row.number(i));
    if (!rows.empty() && read.numbers.size() != rows[0].numbers.size()) {
      throw Error(row.where(),
                  fmt::format("this row has {} numbers, but line {} has {}", read.numbers.size(),
                              rows[0].line, rows[0].numbers.size()),
                  "Complete the shorter row. Decimal commas need semicolons between the numbers.");
    }
    rows.push_back(std::move(read));
  }
  return rows;
}

}  // namespace recto
