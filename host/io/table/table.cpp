#include "host/io/table/table.hpp"

#include <algorithm>
#include <utility>

namespace recto {

Table::Table(std::string text, const std::filesystem::path& file,
             std::span<const WantedColumn> wanted)
    : text_(std::move(text)), layout_(find_layout(text_, file, wanted)) {
  require_rows();
}

Table::Table(std::string text, const std::filesystem::path& file)
    : text_(std::move(text)), layout_(find_raw_layout(text_, file)) {
  require_rows();
}

RowReader Table::rows() const& { return {layout_, body(), layout_.body.line}; }

std::vector<std::int64_t> Table::lines_commented_out() const {
  std::vector<std::int64_t> lines;
  for (RowSplitter row(body(), layout_.separator, layout_.body.line); row.next();) {
    if (!row.is_comment()) continue;
    const auto numbers = std::count_if(row.cells().begin(), row.cells().end(), [&](auto cell) {
      return parse_number(cell, layout_.decimal_mark).has_value();
    });
    // Metashape closes its tables so.
    if (row.source().starts_with("#Total error")) continue;
    if (numbers >= 2 && row.cells().size() >= layout_.fewest_cells) {
      lines.push_back(row.line());
    }
  }
  return lines;
}

void Table::require_rows() const {
  if (rows().next()) return;
  throw Error({layout_.file, layout_.header_line}, "the table has no rows of data",
              "Add the rows, or export the table again. A row that starts with # is a comment.");
}

}  // namespace recto
