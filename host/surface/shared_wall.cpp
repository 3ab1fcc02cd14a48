#include "host/surface/shared_wall.hpp"

#include <Eigen/Geometry>

#include "host/base/stop.hpp"
#include "host/geometry/polygon.hpp"
#include "host/geometry/statistics.hpp"
#include "host/surface/raster.hpp"

namespace recto {

std::optional<double> gap_on_shared_wall(const Plane& plane,
                                         std::span<const Eigen::Vector2d> outline,
                                         const Mesh& mesh) {
  constexpr int cells = 48;
  // Of the smaller one's side, and of its area.
  constexpr double widest_gap_share = 0.03, least_shared_share = 0.25;
  constexpr double reach_per_deviation = 7;  // About five sigmas, as a scan's bumps are not normal.
  const double smaller_area = std::min(polygon_area(outline), mesh.area());
  if (!(smaller_area > 0)) return std::nullopt;
  const double widest_gap = widest_gap_share * std::sqrt(smaller_area);
  Eigen::AlignedBox2d box;
  for (const Eigen::Vector2d& corner : outline) box.extend(corner);
  const Eigen::Array2d cell = box.sizes() / cells, first = box.min().array() + cell / 2;

  Eigen::ArrayXXd heights = Eigen::ArrayXXd::Constant(cells, cells, INFINITY);
  for (std::size_t face = 0; face < mesh.faces.size(); ++face) {
    throw_if_stopped();
    FlatTriangle px;
    std::array<double, 3> of_corners{};
    for (int i = 0; i < 3; ++i) {
      px[i] = (plane.to_plane(mesh.corner(face, i)).array() - first) / cell;
      of_corners[i] = plane.distance(mesh.corner(face, i));
    }
    if (!(std::abs(twice_area(px)) > 1e-9)) continue;
    const Ramp<double> height(px, of_corners);
    for_each_span(px, {0, 0, cells, cells}, [&](int row, int from, int to) {
      for (int column = from; column < to; ++column) {
        const double here = height.at(column, row);
        if (std::abs(here) < std::abs(heights(column, row))) heights(column, row) = here;
      }
    });
  }

  std::vector<double> gaps;
  for (int row = 0; row < cells; ++row) {
    for (int column = 0; column < cells; ++column) {
      const Eigen::Vector2d place = first + cell * Eigen::Array2d(column, row);
      if (std::abs(heights(column, row)) <= widest_gap && polygon_contains(outline, place))
        gaps.push_back(heights(column, row));
    }
  }
  if (double(gaps.size()) * cell.prod() < least_shared_share * smaller_area) return std::nullopt;
  const double offset = lower_median(gaps);
  for (double& gap : gaps) gap = std::abs(gap - offset);
  return std::abs(offset) + reach_per_deviation * lower_median(gaps);
}

}  // namespace recto
