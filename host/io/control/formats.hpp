// The formats behind control.hpp. Each reader takes the text of its file and gives what it holds;
// control.cpp chooses among them and makes the checks that they share.
#pragma once

#include <filesystem>
#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "host/base/error.hpp"
#include "host/io/control/control.hpp"
#include "host/io/control/stated_frame.hpp"
#include "host/io/table/layout.hpp"

namespace recto {

struct ControlFormat {
  bool (*recognises)(std::string_view head);
  ControlContent (*content)(std::string_view head);
  PointFile (*points)(const std::string& text, const std::filesystem::path& file);
  MarkFile (*marks)(const std::string& text, const std::filesystem::path& file);
};

extern const ControlFormat metashape_control;
extern const ControlFormat micmac_control;
extern const ControlFormat micmac_text_control;
extern const ControlFormat odm_control;
extern const ControlFormat photomodeler_control;
extern const ControlFormat table_control;

// Null for a file in none of them.
[[nodiscard]] const ControlFormat* control_format_of(std::string_view head);
// The same, but throws.
[[nodiscard]] const ControlFormat& required_format(std::string_view text,
                                                   const std::filesystem::path& file);

[[noreturn]] void refuse_repeat(const std::string& entry, const Location& where,
                                std::int64_t first_line);

// Id, X, Y, Z, role; photo, id, x, y; and group, id, role.
[[nodiscard]] std::vector<WantedColumn> point_columns();
[[nodiscard]] std::vector<WantedColumn> mark_columns();
[[nodiscard]] std::vector<WantedColumn> group_columns();

// The marks of a table, which may be too many to hold so. Returns its warnings.
[[nodiscard]] std::vector<std::string> read_mark_rows(std::string text,
                                                      const std::filesystem::path& file,
                                                      const std::function<void(Mark)>& take);

[[nodiscard]] std::vector<GroupMember> read_group_table(const std::string& text,
                                                        const std::filesystem::path& file);

// Adds nothing if there are no names.
void warn_of_left_out(std::vector<std::string>& warnings, const std::filesystem::path& file,
                      std::string_view reason, const std::vector<std::string>& names);

}  // namespace recto
