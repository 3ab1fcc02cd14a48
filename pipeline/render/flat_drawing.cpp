#include "pipeline/render/flat_drawing.hpp"

#include <fmt/core.h>

#include <Eigen/Geometry>

#include "host/io/scene/dxf_writer.hpp"

namespace recto {
namespace {

constexpr double most_level_lines = 12;

// Each runs out to the left of the image, where its height is written.
DxfLayer level_lines(const Bounds& image) {
  const Eigen::Vector2d size = (image.high - image.low).head<2>();
  const double letter = drawing_letter_height(size);
  const double least_step = std::max(size.y() / most_level_lines, 3 * letter);
  const int exponent = int(std::floor(std::log10(least_step)));
  const double decade = std::pow(10, exponent), leading = least_step / decade;
  const double step = decade * (leading > 5 ? 10 : leading > 2 ? 5 : 2);
  DxfLayer layer{.name = "levels", .is_faint = true};
  for (double i = std::ceil(image.low.y() / step - 1e-6); i * step <= image.high.y(); ++i) {
    const double height = i * step + 0.0;
    const std::string text = fmt::format("{:+.{}f}", height, std::max(2, -exponent));
    const double left = image.low.x() - letter * double(text.size() + 1);
    layer.lines.push_back({{left, height, 0}, {image.high.x(), height, 0}});
    layer.labels.push_back({text, {left, height + letter / 3, 0}, letter});
  }
  return layer;
}

}  // namespace

double drawing_letter_height(const Eigen::Vector2d& size) { return size.norm() / 200; }

std::string flat_dxf_text(const std::string& image_name, const ImageGrid& grid,
                          const PlannedElement& element, const ImageSettings& settings) {
  Eigen::Matrix3d flat = Eigen::Matrix3d::Zero();
  flat.topRows<2>() = flat_from_pixel(grid, settings.up);
  const double right = grid.width - 0.5, bottom = grid.height - 0.5;
  Polyline frame{{-0.5, -0.5, 1}, {-0.5, bottom, 1}, {right, bottom, 1}, {right, -0.5, 1}};
  for (Eigen::Vector3d& corner : frame) corner = flat * corner;

  const ViewGrid view = view_grid_of(grid);
  std::vector<DxfLayer> layers{{.name = "perimeter"}};
  std::vector<Polyline>& rings = layers[0].lines;
  const auto add_ring = [&](std::span<const Xyz> corners) {
    Polyline& ring = rings.emplace_back();
    for (const Xyz& corner : corners) {
      const Eigen::Vector3d offset = Eigen::Vector3d(corner.data()) - view.origin;
      ring.emplace_back(flat * Eigen::Vector3d(offset.dot(view.x_step) / view.x_step.squaredNorm(),
                                               offset.dot(view.y_step) / view.y_step.squaredNorm(),
                                               1));
    }
  };
  const GeometryResult* geometry = element.geometry.get();
  if (geometry == nullptr || geometry->perimeter.empty()) {
    rings.push_back(frame);
  } else {
    add_ring(geometry->perimeter);
    std::ranges::for_each(geometry->holes, add_ring);
  }
  for (Polyline& ring : rings) {
    if (!ring.empty() && ring.front() != ring.back()) ring.push_back(ring.front());
  }
  const bool is_taped = element.placing && element.placing->placed_by == PlacedBy::lines;
  if (is_taped || is_elevation(grid, settings.up)) {
    Bounds bounds;
    bounds.add(frame);
    layers.push_back(level_lines(bounds));
  }
  return dxf_of_image({image_name, grid.width, grid.height, flat.col(2), flat.col(0), flat.col(1)},
                      settings.units, layers);
}

}  // namespace recto
