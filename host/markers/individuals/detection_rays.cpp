#include "host/markers/individuals/detection_rays.hpp"

#include <algorithm>
#include <array>

#include "host/geometry/statistics.hpp"
#include "host/markers/misfit/examined_rig.hpp"
#include "host/markers/unlabelled/neighbour_search.hpp"

namespace recto::identity {

InstantRays::InstantRays(const Rig& rig, Instant seen) : instant(std::move(seen)) {
  DotFrame frame;
  for (const Detection& detection : instant.detections) {
    for (const Keypoint& point : detection.keypoints) {
      frame.dots.push_back({detection.camera, point.x_px, point.y_px});
    }
  }
  rays = FrameRays(rig, frame);
  parts_.reserve(rays.size());
  int dot = 0, ray = 0;
  for (const Detection& detection : instant.detections) {
    for (const Keypoint& point : detection.keypoints) {
      if (ray < rays.size() && rays[ray].dot == dot) parts_.push_back({point.part, ray++});
      ++dot;
    }
    starts_.push_back(parts_.size());
  }
}

Epipolars::Epipolars(const Scene& scene, const Rig& rig)
    : enough_parts_(std::min(double(scene.parts), 5.0)), fundamentals_(rig.cameras.size()) {
  for (std::size_t second = 0; second < rig.cameras.size(); ++second) {
    for (std::size_t first = 0; first < second; ++first) {
      const FundamentalMatrix matrix = fundamental_matrix(rig.cameras[first], rig.cameras[second]);
      Eigen::Matrix3d& kept = fundamentals_[second].emplace_back(
          Eigen::Matrix3f::Map(matrix.at).transpose().cast<double>());
      if (share_a_pose(scene.cameras[first], scene.cameras[second])) kept.setConstant(NAN);
    }
  }
}

Miss Epipolars::miss(const InstantRays& one, std::size_t first, const InstantRays& other,
                     std::size_t second, double far_px) const {
  constexpr std::size_t most_parts = 32, enough_far_parts = 5;
  const Eigen::Matrix3d& fundamental =
      fundamentals_[other.instant.detections[second].camera][one.instant.detections[first].camera];
  std::array<double, most_parts> misses_px{};
  std::size_t count = 0, far = 0;
  for_common_parts(one.of(first), other.of(second), [&](PartRay from, PartRay to) {
    const DotRay &a = one.rays[from.ray], &b = other.rays[to.ray];
    const double px = std::abs(
        signed_residual_px(fundamental, {a.u, a.v, 1}, a.pixel_area, {b.u, b.v, 1}, b.pixel_area));
    if (std::isfinite(px)) misses_px[count++] = px, far += px > far_px;
    return count < most_parts && (far < count || count < enough_far_parts);
  });
  if (count == 0) return {};
  return {quantile_of({misses_px.data(), count}, 0.5),
          std::min(double(count) / enough_parts_, 1.0)};
}

}  // namespace recto::identity
