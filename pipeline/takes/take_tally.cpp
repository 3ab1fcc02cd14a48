#include "pipeline/takes/take_tally.hpp"

#include <cmath>

namespace recto {
namespace {

// A detector may place a point a little past the edge.
bool is_beyond_image(const Camera& camera, const Sighting& view) {
  const auto is_beyond = [](double at_px, int size_px) {
    return size_px > 0 && std::abs(at_px - 0.5 * size_px) > 0.52 * size_px;
  };
  return is_beyond(view.x_px, camera.width_px) || is_beyond(view.y_px, camera.height_px);
}

void tally_view(const ViewFit& fit, PointStatus status, CameraTally& tally) {
  constexpr double farthest_px = 500;
  ++tally.views;
  tally.beyond_lens += fit.status == ViewStatus::outside_lens;
  // Two views share their residual, and a dropped one has it in two axes.
  if (fit.status == ViewStatus::dropped ||
      (fit.status == ViewStatus::used && status == PointStatus::conflicting_views)) {
    tally.rejected_errors_px += std::fmin(std::sqrt(fit.squared_residual_px / 2), farthest_px);
  }
  if (status != PointStatus::solved) return;
  tally.dropped += fit.status == ViewStatus::dropped;
  if (fit.status != ViewStatus::used) return;
  ++tally.used;
  tally.squared_residuals_px += fit.squared_residual_px;
}

}  // namespace

void CameraTally::add(const CameraTally& other) {
  views += other.views, weak += other.weak;
  beyond_image += other.beyond_image, beyond_lens += other.beyond_lens;
  used += other.used, dropped += other.dropped;
  squared_residuals_px += other.squared_residuals_px;
  rejected_errors_px += other.rejected_errors_px;
}

double CameraTally::rms_px() const { return std::sqrt(squared_residuals_px / double(used)); }

double CameraTally::dropped_share() const {
  return dropped == 0 ? 0 : double(dropped) / double(used + dropped);
}

void TakeTally::add(const TakeTally& other) {
  for (int status = 0; status < point_status_count; ++status) {
    points[status] += other.points[status];
  }
  cameras.resize(other.cameras.size());
  for (std::size_t camera = 0; camera < cameras.size(); ++camera) {
    cameras[camera].add(other.cameras[camera]);
  }
  sigmas += other.sigmas;
  variances += other.variances, unchecked_variances += other.unchecked_variances;
  two_view_variances += other.two_view_variances;
  farthest = std::max(farthest, other.farthest);
}

CameraTally TakeTally::all_cameras() const {
  CameraTally all;
  for (const CameraTally& camera : cameras) all.add(camera);
  return all;
}

TakeTally tally_points(const Take& take, const LabelledPoints& points, const Triangulation& fit) {
  TakeTally tally;
  for (const std::uint64_t weak : points.weak_views) tally.cameras.push_back({weak, weak});
  std::size_t next_view = 0;
  for (std::size_t index = 0; index < fit.points.size(); ++index) {
    const TriangulatedPoint& point = fit.points[index];
    ++tally.points[int(point.status)];
    for (const Sighting& view : points.sightings.of(index)) {
      CameraTally& camera = tally.cameras[view.camera];
      camera.beyond_image += is_beyond_image((*take.cameras)[view.camera], view);
      tally_view(fit.views[next_view++], point.status, camera);
    }
    if (!point.is_solved()) continue;
    const Eigen::Vector3d position(point.position.data());
    const Eigen::Vector3d origin(take.settings.output.origin.data());
    const double variance = Eigen::Vector3d(point.sigma.data()).squaredNorm();
    tally.sigmas += std::sqrt(variance);
    tally.variances += variance;
    if (point.views == 2) tally.two_view_variances += variance;
    tally.unchecked_variances += variance * 3 / (2 * point.views - 3);
    tally.farthest = std::max(tally.farthest, (position - origin).cwiseAbs().maxCoeff());
  }
  return tally;
}

}  // namespace recto
