#include "host/relief/scan_locator.hpp"

#include <Eigen/Geometry>
#include <algorithm>

namespace recto {
namespace {

constexpr int meridian_squares = 128;

}  // namespace

ScanLocator::ScanLocator(const ReliefGrid& grid, double reach) {
  if (const std::optional<Revolution>& revolution = grid.revolution()) {
    prepare(grid, *revolution, reach);
    return;
  }
  const SurfacePoint base = grid.base_at(0, 0);
  // Over many cells, so that map coordinates do not round the steps.
  constexpr double far = 1 << 20;
  const Eigen::Vector3d right = (grid.base_at(far, 0).position - base.position) / far;
  const Eigen::Vector3d down = (grid.base_at(0, far).position - base.position) / far;
  origin_ = base.position;
  local_from_offset_.row(0) = right / right.squaredNorm();
  local_from_offset_.row(1) = down / down.squaredNorm();
  local_from_offset_.row(2) = base.normal;
}

void ScanLocator::prepare(const ReliefGrid& grid, const Revolution& revolution, double reach) {
  const RevolutionShape& shape = revolution.shape();
  const Eigen::Vector3d middle = shape.axis.radial(revolution.angle_at(revolution.width() / 2));
  side_ = shape.inside ? -1 : 1;
  origin_ = shape.axis.origin;
  local_from_offset_.row(0) = middle;
  local_from_offset_.row(1) = side_ * shape.axis.direction.cross(middle);
  local_from_offset_.row(2) = shape.axis.direction;

  const double columns = double(grid.unreduced().width()) / grid.reduction();
  const double rows = double(grid.unreduced().height()) / grid.reduction();
  middle_column_ = columns / 2 - 0.5;
  columns_per_rad_ = columns * revolution.widest_radius() / revolution.width();
  lowest_row_ = rows - 0.5;
  rows_per_length_ = rows / revolution.height();

  Eigen::AlignedBox2d box;
  double v = 0;
  for (std::size_t i = 1; i < shape.profile.size(); ++i) {
    const Eigen::Vector2d from(shape.profile[i - 1].radius, shape.profile[i - 1].height);
    const Eigen::Vector2d to(shape.profile[i].radius, shape.profile[i].height);
    segments_.push_back({from, (to - from).normalized(), (to - from).norm(), v});
    v += segments_.back().length;
    box.extend(from).extend(to);
  }
  table_corner_ = box.min().array() - reach;
  squares_per_length_ = meridian_squares / (box.sizes().array() + 2 * reach);
  for (int square = 0; square < meridian_squares * meridian_squares; ++square) {
    const int across = square % meridian_squares, up = square / meridian_squares;
    const Eigen::Vector2d place =
        table_corner_ + (Eigen::Array2d(across, up) + 0.5) / squares_per_length_;
    const auto distance = [&](const Segment& segment) { return segment.squared_distance(place); };
    nearest_.push_back(int(std::ranges::min_element(segments_, {}, distance) - segments_.begin()));
  }
}

double ScanLocator::Segment::squared_distance(const Eigen::Vector2d& place) const {
  const Eigen::Vector2d offset = place - from;
  return (offset - std::clamp(along.dot(offset), 0.0, length) * along).squaredNorm();
}

Eigen::Vector3d ScanLocator::unroll(const Eigen::Vector3d& local) const {
  const Eigen::Vector2d place(local.head<2>().norm(), local.z());
  const Eigen::Array2i square = ((place.array() - table_corner_) * squares_per_length_)
                                    .max(0)
                                    .min(meridian_squares - 1)
                                    .cast<int>();
  const int last = int(segments_.size()) - 1;
  int best = nearest_[square.y() * meridian_squares + square.x()];
  double least = segments_[best].squared_distance(place);
  for (const int step : {-1, 1}) {
    for (int next = best + step; next >= 0 && next <= last; next += step) {
      const double distance = segments_[next].squared_distance(place);
      if (distance >= least) break;
      least = distance, best = next;
    }
  }
  const Segment& segment = segments_[best];
  const Eigen::Vector2d offset = place - segment.from;
  const double free = segment.along.dot(offset);
  const bool is_beyond = (best == 0 && free < 0) || (best == last && free > segment.length);
  const double held = is_beyond ? free : std::clamp(free, 0.0, segment.length);
  const double across = side_ * (segment.along.y() * offset.x() - segment.along.x() * offset.y());
  return {middle_column_ + columns_per_rad_ * std::atan2(local.y(), local.x()),
          lowest_row_ - rows_per_length_ * (segment.v + held),
          held == free ? across : std::copysign(std::sqrt(least), across)};
}

}  // namespace recto
