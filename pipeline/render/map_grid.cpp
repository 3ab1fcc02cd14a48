#include "pipeline/render/map_grid.hpp"

#include "host/base/units.hpp"
#include "host/io/maps/coordinate_system.hpp"

namespace recto {

ImageGrid on_map(ImageGrid grid, const std::string& units, std::uint16_t epsg) {
  const std::optional<double> metres = metres_per_unit(units);
  if (epsg == 0 || !metres) return grid;
  const auto system = find_coordinate_system("EPSG:" + std::to_string(epsg));
  if (!system || std::abs(system->metres_per_unit / *metres - 1) < 1e-12) return grid;
  for (auto* triple : {&grid.origin, &grid.x_step, &grid.y_step}) {
    for (double& length : *triple) length *= *metres / system->metres_per_unit;
  }
  return grid;
}

Georeference georeference_of(const ImageGrid& grid, const std::string& units, std::uint16_t epsg) {
  const ImageGrid placed = on_map(grid, units, epsg);
  const auto level = [](const std::array<double, 3>& v) { return std::array{v[0], v[1]}; };
  return {level(placed.origin), level(placed.x_step), level(placed.y_step), epsg,
          metres_per_unit(units)};
}

ImageGrid unrolled_grid(const std::array<double, 2>& size, int picture_rows, const Rect& page) {
  const double column_step = size[0] / page.width, row_step = size[1] / picture_rows;
  return {{column_step / 2, size[1] - row_step / 2, 0},
          {column_step, 0, 0},
          {0, -row_step, 0},
          page.width,
          page.height};
}

}  // namespace recto
