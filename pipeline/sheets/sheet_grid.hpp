// The coordinates that a sheet's grid shows, and what must be said of them.
//
// Places are in pixels from the image's corner.
#pragma once

#include <optional>

#include "pipeline/sheets/content_map.hpp"
#include "pipeline/sheets/sheet_task.hpp"

namespace recto {

struct GridAxis {
  Eigen::RowVector3d value_from_pixel;  // In the job's unit.
  std::string prefix;                   // Of its labels: "E ".
  bool is_height = false;

  double at(const Eigen::Vector2d& px) const { return value_from_pixel.dot(px.homogeneous()); }
};

struct SheetGrid {
  std::string kind;  // "Elevation".
  std::array<GridAxis, 2> axes;
  std::optional<Eigen::Vector2d> north;  // A direction in the image.
  std::vector<std::string> notes;
};

// `content` is the part of the image that the sheet shows.
[[nodiscard]] SheetGrid grid_of_sheet(const SheetTask& task, const std::filesystem::path& element,
                                      const FinishedImage& image, const PixelBox& content);

// With the decimals that tell multiples of `step` apart, and at least `least_decimals`.
[[nodiscard]] std::string coordinate_text(double value, double step, int least_decimals = 0);

// As it is printed: "µm", "US ft".
[[nodiscard]] std::string unit_symbol(const std::string& units);

}  // namespace recto
