#include "pipeline/calibration/point_tables.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "host/base/stop.hpp"
#include "host/io/motion/observation_formats.hpp"
#include "host/io/table/table.hpp"
#include "host/io/table/text_file.hpp"

namespace recto::calibration {
namespace {

bool is_bare_table(const DotSource& source, const std::filesystem::path& file) {
  return std::filesystem::is_regular_file(file) && !looks_like_observations(file) &&
         !holds_one_camera(find_sources(file).at(0), source.columns) &&
         !is_long_table(read_head(file), source.columns, false);
}

bool is_heading_row(const RowReader& row) {
  return std::ranges::none_of(row.cells(), holds_number) &&
         !std::ranges::all_of(row.cells(), is_missing_value);
}

void add_row(const RowReader& row, const DotSource& source, std::span<const Camera> cameras,
             Frame& frame) {
  const double first_pixel = source.first_pixel.value_or(1);
  for (std::size_t column = 0; column < row.width(); column += 2) {
    const auto x = row.number_or_missing(column), y = row.number_or_missing(column + 1);
    if (!x || !y) continue;
    const int camera = int(column / 2 % cameras.size());
    Dot dot{camera, int(column / 2 / cameras.size()), {*x - first_pixel, *y - first_pixel}};
    if (source.y_from_bottom == true) dot.px.y() = cameras[camera].height_px - 1 - dot.px.y();
    if (dot.px.norm() < 3 * diagonal_px(cameras[camera])) frame.add(dot);
  }
}

// Its frames follow those that are there.
void add_bare_table(const std::filesystem::path& file, const DotSource& source,
                    std::span<const Camera> cameras, Recording& recording) {
  const Table table(read_text(file), file);
  const std::int64_t first_frame =
      recording.frames.empty() ? 0 : recording.frames.back().number + 2;
  std::int64_t first_line = 0;
  std::size_t columns = 0;
  for (RowReader row = table.rows(); row.next();) {
    throw_if_stopped();
    if (columns == 0 && is_heading_row(row)) continue;
    const std::size_t cells = std::max(row.width(), row.cells().size() / 2 * 2);
    if (columns == 0) columns = cells, first_line = row.line();
    if (cells != columns || cells % (2 * cameras.size()) != 0) {
      throw Error(row.where(),
                  fmt::format("the row has {} cells, and points in {} cameras need {}", cells,
                              cameras.size(), cells == columns ? 2 * cameras.size() : columns),
                  "Write x and y in each camera, with NaN where one does not see the point. Or "
                  "write a table with the columns frame, camera, marker, x and y.");
    }
    Frame frame{first_frame + row.line() - first_line};
    add_row(row, source, cameras, frame);
    if (!frame.views.empty()) recording.frames.push_back(std::move(frame));
  }
}

}  // namespace

Recording read_point_tables(const DotSource& source, std::span<const Camera> cameras,
                            std::vector<std::string>& warnings) {
  DotSource of_takes = source;
  std::erase_if(of_takes.tables, [&](const auto& file) { return is_bare_table(source, file); });
  Recording recording{source.target};
  if (!of_takes.tables.empty()) recording = read_dot_tables(of_takes, cameras, warnings);
  for (const std::filesystem::path& file : source.tables) {
    if (std::ranges::count(of_takes.tables, file) == 0)
      add_bare_table(file, source, cameras, recording);
  }
  return recording;
}

}  // namespace recto::calibration
