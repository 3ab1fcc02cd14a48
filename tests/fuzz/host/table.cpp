#include "host/io/table/table.hpp"

#include "tests/fuzz/harness.hpp"

namespace recto::fuzz {
namespace {

void read_every_cell(const Table& cells) {
  static_cast<void>(cells.lines_commented_out());
  for (RowReader row = cells.rows(); row.next();) {
    for (std::size_t column = 0; column < row.width(); ++column) {
      if (holds_number(row.text(column))) accepts([&] { return row.whole_number(column); });
    }
    accepts([&] { return row.name(0); });
    accepts([&] { return row.number_or_missing(1); });
  }
}

bool stays_one_cell(std::string_view name) {
  const std::string line = csv_cell(name) + ",end";
  RowSplitter row(line, ',');
  return row.next() && !row.is_comment() && row.cells().size() == 2 && !row.next();
}

}  // namespace

bool table(std::string_view bytes) {
  require(stays_one_cell(bytes), "any name is written as one cell of one row");
  const std::string text(bytes);
  const std::vector<WantedColumn> wanted{{{"id", "point id"}}, {{"x"}, true}, {{"y"}, true, false}};
  accepts([&] { read_every_cell(Table(text, folder() / "table")); });
  return accepts([&] { read_every_cell(Table(text, folder() / "table", wanted)); });
}

}  // namespace recto::fuzz
