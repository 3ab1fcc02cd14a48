#include "host/relief/sweep/sweep_photo.hpp"

#include <Eigen/Geometry>

#include "host/base/stop.hpp"

namespace recto {
namespace {

constexpr double least_sweep_facing = 0.25;
constexpr int least_level_side_px = 16;

// By the filter 1 3 3 1. A pixel that has an unusable one under it is unusable.
Image halved_grey(ImageView grey) {
  Image half(grey.width / 2, grey.height / 2, grey.format);
  std::vector<std::uint16_t> sums(grey.width + 2);
  for (int y = 0; y < half.height(); ++y) {
    throw_if_stopped();
    const std::uint8_t *a = grey.row(std::max(2 * y - 1, 0)), *b = grey.row(2 * y),
                       *c = grey.row(2 * y + 1),
                       *d = grey.row(std::min(2 * y + 2, grey.height - 1));
    for (int x = 0; x < grey.width; ++x) {
      const bool is_usable = std::min(std::min(a[x], b[x]), std::min(c[x], d[x])) > 0;
      sums[x + 1] = is_usable ? a[x] + 3 * (b[x] + c[x]) + d[x] : 0;
    }
    sums.front() = sums[1], sums.back() = sums[grey.width];
    std::uint8_t* row = half.view().row(y);
    for (std::size_t x = 0; x < std::size_t(half.width()); ++x) {
      const std::uint16_t* sum = &sums[2 * x];
      const bool is_usable = std::min(std::min(sum[0], sum[1]), std::min(sum[2], sum[3])) > 0;
      row[x] = is_usable ? (sum[0] + 3 * (sum[1] + sum[2]) + sum[3] + 32) / 64 : 0;
    }
  }
  return half;
}

}  // namespace

std::optional<PointView> SweepPhoto::view_of(const SurfacePoint& point) const {
  const Eigen::Vector3d to_eye = (eye - point.position).normalized();
  const double facing = to_eye.dot(point.normal);
  if (!(facing > least_sweep_facing)) return std::nullopt;
  const PhotoPoint seen = project(camera.lens, camera.camera_from_world, point.position);
  if (!seen.in_front || !seen.unfolded || !(seen.px.minCoeff() >= 0) ||
      !(seen.px.x() <= camera.width_px - 1 && seen.px.y() <= camera.height_px - 1))
    return std::nullopt;
  const Eigen::Matrix<double, 2, 3> px_by_point =
      seen.px_by_seen * camera.camera_from_world.leftCols<3>();
  const double area = px_by_point.row(0).cross(px_by_point.row(1)).dot(point.normal);
  return PointView{seen.px, to_eye, facing, std::sqrt(std::abs(area))};
}

int SweepPhoto::level_for(double px) const {
  return std::clamp(int(std::floor(std::log2(px) + 0.5)), first_level,
                    first_level + int(levels.size()) - 1);
}

Lens<double> SweepPhoto::lens_at(int level) const {
  const double scale = std::ldexp(1, -level);
  Lens<double> lens = camera.lens;
  lens.fx *= scale, lens.fy *= scale, lens.skew *= scale;
  lens.cx = (lens.cx + 0.5) * scale - 0.5;
  lens.cy = (lens.cy + 0.5) * scale - 0.5;
  return lens;
}

void SweepPhoto::make_levels(Image grey, PageFile* pages) {
  for (int level = 0;; ++level) {
    const bool is_last = std::min(grey.width(), grey.height()) < 2 * least_level_side_px;
    if (is_last) first_level = std::min(first_level, level);
    if (level >= first_level)
      levels.emplace_back(grey.width(), grey.height(), grey.format(), pages).put(0, grey.view());
    if (is_last) return;
    grey = halved_grey(grey.view());
  }
}

std::uint64_t SweepPhoto::bytes_of_levels() const {
  return std::uint64_t((camera.width_px >> first_level) + 96) * (camera.height_px >> first_level) *
         4 / 3;
}

}  // namespace recto
