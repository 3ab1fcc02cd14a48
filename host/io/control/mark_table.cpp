#include "host/io/control/mark_table.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <unordered_map>
#include <utility>

#include "host/base/hash_index.hpp"
#include "host/io/control/formats.hpp"
#include "host/io/table/text_file.hpp"

namespace recto {
namespace {

// Rows that follow one another share their photo's name already.
void merge_repeated_photos(MarkTable& table) {
  std::vector<std::string>& photos = table.photos;
  std::vector<std::uint32_t> place =
      first_alike(photos.size(), [&](std::size_t i) { return photos[i]; });
  std::size_t count = 0;
  for (std::size_t i = 0; i < photos.size(); ++i) {
    if (place[i] != i) {
      place[i] = place[place[i]];
      continue;
    }
    photos[count].swap(photos[i]);
    place[i] = count++;
  }
  photos.resize(count);
  photos.shrink_to_fit();
  for (MarkTable::Row& row : table.rows) row.photo = place[row.photo];
}

void refuse_repeated_marks(const MarkTable& table, const std::filesystem::path& file) {
  const std::vector<std::uint32_t> first = first_alike(table.rows.size(), [&](std::size_t i) {
    const std::array names{table.rows[i].photo, table.rows[i].id};
    return std::string(reinterpret_cast<const char*>(names.data()), sizeof names);
  });
  for (std::size_t i = 0; i < first.size(); ++i) {
    if (first[i] == i) continue;
    const MarkTable::Row& row = table.rows[i];
    refuse_repeat(
        fmt::format("the mark of point \"{}\" in {}", table.ids[row.id], table.photos[row.photo]),
        {file, row.line}, table.rows[first[i]].line);
  }
}

}  // namespace

MarkTable read_mark_table(const std::filesystem::path& file) {
  MarkTable table;
  std::unordered_map<std::string, std::uint32_t> place_of_id;
  const auto add = [&](Mark mark) {
    std::ranges::replace(mark.photo, '\\', '/');
    if (table.photos.empty() || table.photos.back() != mark.photo)
      table.photos.push_back(std::move(mark.photo));
    const auto [id, is_new] = place_of_id.try_emplace(mark.id, table.ids.size());
    if (is_new) table.ids.push_back(std::move(mark.id));
    table.rows.push_back(
        {std::uint32_t(table.photos.size() - 1), id->second, mark.x_px, mark.y_px, mark.line});
  };
  std::string text = read_text(file);
  if (const ControlFormat& format = required_format(text, file); &format != &table_control) {
    table.file = format.marks(text, file);
    for (Mark& mark : std::exchange(table.file.marks, {})) add(std::move(mark));
  } else {
    table.file.warnings = read_mark_rows(std::move(text), file, add);
  }
  if (table.rows.empty()) {
    throw Error({file}, "the file holds no marks",
                "Name the file that gives each point's place in the photos.");
  }
  merge_repeated_photos(table);
  refuse_repeated_marks(table, file);
  return table;
}

MarkFile read_marks(const std::filesystem::path& file) {
  MarkTable table = read_mark_table(file);
  for (const auto& [photo, id, x_px, y_px, line] : table.rows)
    table.file.marks.push_back({table.photos[photo], table.ids[id], x_px, y_px, line});
  return std::move(table.file);
}

}  // namespace recto
