#include "studio/table_draft.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "host/io/table/row_reader.hpp"

namespace recto::studio {
namespace {

RowSplitter row_at(std::string_view text, const TableLayout& layout, std::int64_t line) {
  RowSplitter row(text, layout.separator);
  while (row.next() && row.line() < line) continue;
  return row;
}

std::string line_end_of(std::string_view text) {
  const std::size_t at = text.find_first_of("\r\n");
  if (at == text.npos) return "\n";
  return std::string(text.substr(at, text.substr(at).starts_with("\r\n") ? 2 : 1));
}

}  // namespace

TableDraft::TableDraft(std::string text, const std::filesystem::path& file,
                       std::vector<WantedColumn> wanted)
    : text_(std::move(text)), wanted_(std::move(wanted)) {
  if (trimmed(without_byte_order_mark(text_)).empty()) {
    std::vector<std::string> names;
    names.reserve(wanted_.size());
    for (const WantedColumn& column : wanted_) names.push_back(column.names[0]);
    text_ = fmt::format("{}\n", fmt::join(names, ","));
  }
  layout_ = find_layout(text_, file, wanted_);
}

bool TableDraft::has_rows() const {
  return RowReader(layout_, std::string_view(text_).substr(layout_.body.offset), layout_.body.line)
      .next();
}

void TableDraft::require_column(std::size_t wanted, const std::string& value) {
  if (layout_.columns[wanted]) return;
  const std::string cell = value.empty() && layout_.separator == runs_of_spaces ? "\"\"" : value;
  std::set<std::int64_t> data_lines;
  const std::string_view body = std::string_view(text_).substr(layout_.body.offset);
  for (RowReader row(layout_, body, layout_.body.line); row.next();) data_lines.insert(row.line());

  const std::size_t width = row_at(text_, layout_, layout_.header_line).cells().size();
  for (RowSplitter row(text_, layout_.separator); row.next();) {
    const bool is_header = row.source() == layout_.header_source;
    if (!is_header && !data_lines.contains(row.line())) continue;
    // Cells beyond the header's are empty, so their separators can go.
    const std::size_t cells = row.cells().size(), spare = cells - std::min(cells, width);
    std::string added(width + 1 - std::min(cells, width), layout_.separator);
    added += is_header ? wanted_[wanted].names[0] : cell;
    std::size_t end = row.source().size();
    for (std::size_t i = 0; i < spare; ++i) end = row.source().rfind(layout_.separator, end - 1);
    splices_[offset_of(row.source()) + end] = {row.source().size() - end, added};
  }
  *this = TableDraft(text(), layout_.file, wanted_);
}

void TableDraft::change_row(std::int64_t line, const Cells& cells) {
  const RowSplitter row = row_at(text_, layout_, line);
  for (const auto& [wanted, value] : cells) {
    // Numbers and roles have no quotes inside, so their cells lie in the text itself.
    const std::string_view cell = row.cells()[layout_.columns[wanted].value()];
    const std::size_t at = offset_of(cell), end = at + cell.size();
    const std::size_t quotes = at > 0 && text_[at - 1] == '"' && text_[end] == '"' ? 1 : 0;
    splices_[at - quotes] = {cell.size() + 2 * quotes, written(value)};
  }
}

void TableDraft::remove_row(std::int64_t line) {
  const RowSplitter row = row_at(text_, layout_, line);
  splices_[offset_of(row.source())] = {offset_of(row.rest()) - offset_of(row.source()), ""};
}

void TableDraft::add_row(const Cells& cells) {
  const bool has_spaces = layout_.separator == runs_of_spaces;
  std::vector<std::string> row(layout_.headings.size(), has_spaces ? "\"\"" : "");
  for (const auto& [wanted, value] : cells)
    row.at(layout_.columns[wanted].value()) = written(value);
  new_rows_.push_back(fmt::format("{}", fmt::join(row, std::string(1, layout_.separator))));
}

std::string TableDraft::text() const {
  std::string result;
  std::size_t copied = 0;
  for (const auto& [at, splice] : splices_) {
    result.append(text_, copied, at - copied).append(splice.text);
    copied = at + splice.length;
  }
  result.append(text_, copied);
  const std::string line_end = line_end_of(text_);
  if (!new_rows_.empty() && !result.ends_with('\n') && !result.ends_with('\r')) result += line_end;
  for (const std::string& row : new_rows_) result.append(row).append(line_end);
  return result;
}

// Unlike csv_cell(), this adds no apostrophe: a name must still match the user's other files.
std::string TableDraft::written(const Value& value) const {
  const Fixed* number = std::get_if<Fixed>(&value);
  std::string cell = number ? fmt::format("{:.{}f}", number->number, number->decimals)
                            : std::get<std::string>(value);
  if (number && layout_.decimal_mark == DecimalMark::comma) std::ranges::replace(cell, '.', ',');
  const bool is_plain = cell.find(layout_.separator) == cell.npos &&
                        (number || cell.find_first_of(",;|\t\r\n\"") == cell.npos) &&
                        cell.find_first_of("#/`") != 0;
  if (is_plain) return cell;
  std::string quoted = "\"";
  for (const char letter : cell) quoted.append(letter == '"' ? 2 : 1, letter);
  return quoted + '"';
}

}  // namespace recto::studio
