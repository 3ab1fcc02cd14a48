#include "host/io/control/control.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <utility>

#include "host/base/text.hpp"
#include "host/io/control/formats.hpp"
#include "host/io/table/cell.hpp"
#include "host/io/table/text_file.hpp"

namespace recto {
namespace {

// `describe` gives the words for an entry, which are also what must not be repeated.
template <typename Entry, typename Describe>
void refuse_repeats(const std::vector<Entry>& entries, const std::filesystem::path& file,
                    Describe describe) {
  std::map<std::string, std::int64_t> first_lines;
  for (const Entry& entry : entries) {
    const auto [first, is_new] = first_lines.emplace(describe(entry), entry.line);
    if (!is_new) refuse_repeat(first->first, {file, entry.line}, first->second);
  }
}

}  // namespace

const ControlFormat* control_format_of(std::string_view head) {
  for (const ControlFormat* format : {&metashape_control, &micmac_control, &micmac_text_control,
                                      &odm_control, &photomodeler_control, &table_control}) {
    if (format->recognises(head)) return format;
  }
  return nullptr;
}

const ControlFormat& required_format(std::string_view text, const std::filesystem::path& file) {
  if (const ControlFormat* format = control_format_of(text)) return *format;
  if (text.find("\"latitude\"") != text.npos) refuse_geographic({file});
  throw Error({file}, "this XML or JSON file is in no known format of points or marks",
              "Export a table, an ODM gcp_list.txt, MicMac measures or Metashape markers.");
}

void refuse_repeat(const std::string& entry, const Location& where, std::int64_t first_line) {
  throw Error(where, fmt::format("{} is already in line {}", entry, first_line),
              "Remove one of the two, or correct its name.");
}

void warn_of_left_out(std::vector<std::string>& warnings, const std::filesystem::path& file,
                      std::string_view reason, const std::vector<std::string>& names) {
  if (names.empty()) return;
  warnings.push_back(
      fmt::format("{}: left out {}: {}.", file.string(), reason, list_in_words(names)));
}

PointFile read_points(const std::filesystem::path& file) {
  const std::string text = read_text(file);
  PointFile found = required_format(text, file).points(text, file);
  if (found.points.empty()) {
    throw Error({file}, "the file holds no points with coordinates",
                "Name the file that gives each point's X, Y and Z.");
  }
  refuse_repeats(found.points, file,
                 [](const SurveyPoint& point) { return fmt::format("point \"{}\"", point.id); });
  return found;
}

std::vector<GroupMember> read_groups(const std::filesystem::path& file) {
  std::vector<GroupMember> members = read_group_table(read_text(file), file);
  refuse_repeats(members, file, [](const GroupMember& member) {
    return fmt::format("point \"{}\" of group \"{}\"", member.id, member.group);
  });
  return members;
}

ControlContent guess_control_content(const std::filesystem::path& file) {
  try {
    const std::string head = read_head(file);
    const std::string_view text = without_byte_order_mark(head);
    const ControlFormat* format = control_format_of(text);
    return format ? format->content(text) : ControlContent{};
  } catch (const Error&) {
    return {};
  }
}

}  // namespace recto
