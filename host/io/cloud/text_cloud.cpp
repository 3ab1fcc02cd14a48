// A point on each line: XYZ, CSV and the like, and PTS, where each scan starts with its count.
#include <fmt/core.h>

#include <array>

#include "host/io/cloud/formats.hpp"
#include "host/io/table/row_reader.hpp"

namespace recto {
namespace {

struct TextCloudLayout {
  TableLayout table;
  std::array<std::size_t, 3> columns{0, 1, 2};
  std::size_t fewest_cells = 3;
};

// Nothing unless the row is one whole number.
std::optional<std::int64_t> pts_count_in(const RowReader& row) {
  const std::string_view cell = row.text(0);
  if (row.width() != 1 || cell.find_first_not_of("0123456789") != cell.npos) return std::nullopt;
  return row.whole_number(0);
}

bool has_three_numbers(std::span<const std::string_view> cells, std::size_t from) {
  return cells.size() >= from + 3 && std::ranges::all_of(cells.subspan(from, 3), holds_number);
}

// Passes over titles, but not over the count before the first point.
void find_first_cloud_row(std::string_view head, TableLayout& table) {
  constexpr int most_title_rows = 200;
  RowSplitter rows(head.substr(table.body.offset), table.separator, table.body.line);
  for (int titles = 0; titles < most_title_rows && rows.next(); ++titles) {
    const auto cells = rows.cells();
    if (rows.is_comment()) continue;
    if (has_three_numbers(cells, 0) || has_three_numbers(cells, 1)) return;
    if (cells.size() > 1 || !holds_number(cells[0]))
      table.body = {head.size() - rows.rest().size(), rows.next_line()};
  }
  throw Error({table.file, 1}, "this is not a point cloud: no line starts with X, Y and Z",
              "Export the scan as E57, LAS, LAZ, PLY, or text with a point on each line.");
}

// Without a header, a first column of names or of running numbers is not X.
bool starts_with_point_ids(std::string_view head, const TableLayout& table) {
  std::optional<double> last;
  int named = 0, running = 0, count = 0;
  for (RowSplitter rows(head.substr(table.body.offset), table.separator);
       count < 1000 && rows.next();) {
    if (rows.is_comment() || rows.cells().size() == 1) continue;
    if (!has_three_numbers(rows.cells(), 1)) return false;
    const std::optional<double> id = parse_number(rows.cells()[0], table.decimal_mark);
    named += int(!holds_number(rows.cells()[0]) && !is_missing_value(rows.cells()[0]));
    running +=
        int(id && (!last || *id == *last + 1) && rows.cells()[0].find_first_of(".,") == head.npos);
    last = id;
    ++count;
  }
  return 2 * named > count || (count > 2 && running == count);
}

// A row that has lost a number would put the next in its place, and a last one may be cut short.
std::size_t numbers_in_most_rows(std::string_view head, const TableLayout& table) {
  std::vector<std::size_t> counts;
  for (RowSplitter rows(head.substr(table.body.offset), table.separator);
       counts.size() < 1000 && rows.next();) {
    auto cells = rows.cells();
    if (rows.is_comment()) continue;
    while (!cells.empty() && !holds_number(cells.back())) cells = cells.first(cells.size() - 1);
    if (cells.size() == 1) return 0;  // The scans of a PTS may differ, and its counts guard it.
    counts.push_back(cells.size());
  }
  std::ranges::sort(counts);
  return counts.empty() ? 0 : counts[counts.size() / 2];
}

TextCloudLayout find_cloud_layout(std::string_view head, const std::filesystem::path& file) {
  const std::array wanted{
      WantedColumn{{"x", "easting", "east", "e"}, true, true, {"point x", "position x"}},
      WantedColumn{{"y", "northing", "north", "n"}, true, true, {"point y", "position y"}},
      WantedColumn{{"z", "height", "elevation", "h"}, true, true, {"point z", "position z"}}};
  TextCloudLayout layout;
  if (has_columns(head, wanted)) {
    layout.table = find_layout(head, file, wanted);
    layout.table.fewest_cells = 0;  // A count may follow the header.
    for (int axis = 0; axis < 3; ++axis)
      layout.columns[axis] = layout.table.columns[axis].value_or(axis);
  } else {
    layout.table = find_raw_layout(head, file);
    find_first_cloud_row(head, layout.table);
    if (starts_with_point_ids(head, layout.table)) layout.columns = {1, 2, 3};
  }
  layout.fewest_cells =
      std::max(std::ranges::max(layout.columns) + 1, numbers_in_most_rows(head, layout.table));
  return layout;
}

Eigen::Vector3d cloud_point_in(const RowReader& row, const TextCloudLayout& layout) {
  if (row.cells().size() < layout.fewest_cells) {
    throw Error(row.where(),
                fmt::format("this line has {} of a point's {} values", row.cells().size(),
                            layout.fewest_cells),
                "Complete the line, or remove it. If it is the last, the file may be cut short.");
  }
  Eigen::Vector3d point;
  for (int axis = 0; axis < 3; ++axis)
    point[axis] = row.number_or_missing(layout.columns[axis]).value_or(NAN);
  if (!is_sound_point(point)) throw_unsound_point(row.where(), "this point");
  return point;
}

struct PtsCount {
  Location where;
  std::int64_t declared = 0, points_before = 0;
};

void check_pts_count(const std::optional<PtsCount>& count, std::int64_t points) {
  if (!count || points - count->points_before == count->declared) return;
  throw Error(count->where,
              fmt::format("this line announces {} points, but {} follow", count->declared,
                          points - count->points_before),
              "The file may be cut short: export it again. If it was edited, delete this line. If "
              "it is a PTX, export it as PTS or E57.");
}

}  // namespace

void read_text_cloud(const File& file, const CloudDigest& digest) {
  const TextCloudLayout layout = find_cloud_layout(read_head(file.path()), file.path());
  BlockReader blocks(file.path(), layout.table.body, cloud_piece_bytes);
  std::optional<PtsCount> last_count;
  std::int64_t delivered = 0;
  read_cloud_pieces([&]() -> PieceWork {
    std::optional<TextBlock> next = blocks.next();
    if (!next) return {};
    return [&, block = std::make_shared<TextBlock>(std::move(*next))]() -> Delivery {
      std::vector<Eigen::Vector3d>& points = empty_cloud_piece();
      std::vector<PtsCount> counts;
      for (RowReader row(layout.table, block->text, block->first_line); row.next();) {
        if (const std::optional<std::int64_t> count = pts_count_in(row)) {
          counts.push_back({row.where(), *count, std::ssize(points)});
        } else {
          points.push_back(cloud_point_in(row, layout));
        }
      }
      return [&, counts, added = std::ssize(points), deliver = digest(points)] {
        for (PtsCount count : counts) {
          count.points_before += delivered;
          check_pts_count(last_count, count.points_before);
          last_count = count;
        }
        delivered += added;
        deliver();
      };
    };
  });
  check_pts_count(last_count, delivered);
}

}  // namespace recto
