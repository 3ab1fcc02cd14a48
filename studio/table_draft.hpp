// Changes to the text of a user's table. All that they do not touch stays byte for byte.
#pragma once

#include <map>
#include <string>
#include <variant>
#include <vector>

#include "host/io/table/layout.hpp"

namespace recto::studio {

class TableDraft {
 public:
  struct Fixed {
    double number;
    int decimals;
  };
  using Value = std::variant<std::string, Fixed>;
  using Cells = std::map<std::size_t, Value>;  // By the index of the wanted column.

  // Without text, the table starts with a header. Throws unless the text has the wanted columns.
  TableDraft(std::string text, const std::filesystem::path& file, std::vector<WantedColumn> wanted);

  [[nodiscard]] bool has_rows() const;

  // Gives the table this optional column if it lacks it, with `value` in every row.
  void require_column(std::size_t wanted, const std::string& value);

  // Lines are those of the original text, whatever has been changed since.
  void change_row(std::int64_t line, const Cells& cells);
  void remove_row(std::int64_t line);
  void add_row(const Cells& cells);

  [[nodiscard]] std::string text() const;

 private:
  struct Splice {
    std::size_t length;
    std::string text;
  };

  std::string written(const Value& value) const;
  std::size_t offset_of(std::string_view part) const { return part.data() - text_.data(); }

  std::string text_;
  std::vector<WantedColumn> wanted_;
  TableLayout layout_;
  std::map<std::size_t, Splice> splices_;  // By their offsets in the text.
  std::vector<std::string> new_rows_;
};

}  // namespace recto::studio
