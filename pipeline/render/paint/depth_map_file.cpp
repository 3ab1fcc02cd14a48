#include "pipeline/render/paint/depth_map_file.hpp"

#include <algorithm>

namespace recto {

std::string depth_map_name(const RenderTask& task) {
  return task.chart.view_direction && task.grid ? task.name + ".maps/depth.tif" : "";
}

void put_depths(const RenderTask& task, std::span<const Texel> texels, const Rect& tile,
                MutableImageView map) {
  const auto row = [&](int y) { return reinterpret_cast<float*>(map.row(y)); };
  for (int y = 0; y < map.height; ++y) std::fill_n(row(y), map.width, NAN);
  const Eigen::Vector3d ahead = task.chart.view_direction.value();
  const double start = ahead.dot(task.chart.origin - view_grid_of(task.grid.value()).origin);
  // Bits below a sixteenth of a pixel say nothing, and would not compress.
  const double step = std::exp2(std::floor(std::log2(task.chart.texel_size / 16)));
  for (const Texel& texel : texels) {
    const double depth = start + ahead.dot(texel.position.cast<double>());
    row(texel.row - tile.y)[texel.column - tile.x] = float(step * std::rint(depth / step));
  }
}

}  // namespace recto
