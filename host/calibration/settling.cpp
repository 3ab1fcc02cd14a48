#include "host/calibration/settling.hpp"

#include <algorithm>
#include <bit>

#include "host/calibration/background.hpp"
#include "host/geometry/linear_algebra.hpp"

namespace recto::calibration {
namespace {

constexpr double narrowest_gate_px = 1;
constexpr double gate_in_sigmas = 7;

// Every start of this order is spread evenly: it is that of the indices' reversed bits.
std::vector<int> spread_order(int count) {
  std::vector<int> order{0};
  for (int stride = int(std::bit_ceil(unsigned(count))) / 2; stride > 0; stride /= 2) {
    for (std::size_t index = 0, known = order.size(); index < known; ++index) {
      order.push_back(order[index] + stride);
    }
  }
  std::erase_if(order, [&](int index) { return index >= count; });
  return order;
}

}  // namespace

std::vector<int> sample_frames(const Recording& recording, std::span<const Camera> cameras,
                               int per_pair) {
  // A board teaches a camera its lens also when no other sees it.
  const std::size_t first_partner = recording.target.shape == Target::Shape::board ? 0 : 1;
  Eigen::MatrixXi shared = Eigen::MatrixXi::Zero(std::ssize(cameras), std::ssize(cameras));
  std::vector<int> chosen, seeing;
  for (const int index : spread_order(int(recording.frames.size()))) {
    seeing.clear();
    for (const View& view : recording.frames[index].views) {
      if (cameras[view.camera].has_pose && !view.readings.empty()) seeing.push_back(view.camera);
    }
    bool is_needed = false;
    for (std::size_t one = 0; one < seeing.size(); ++one) {
      for (std::size_t other = one + first_partner; other < seeing.size(); ++other) {
        is_needed |= shared(seeing[one], seeing[other])++ < per_pair;
      }
    }
    if (is_needed) chosen.push_back(index);
  }
  std::ranges::sort(chosen);
  return chosen;
}

PlacementSearch search_within_noise(const Target& target, const RigFit& fit) {
  PlacementSearch search{target, fit.cameras};
  const NoiseLevels levels = noise_levels(target, fit);
  for (const double camera_px : levels.camera_px) {
    const double noise_px = std::max(camera_px, levels.typical_px);
    search.gate_px.push_back(std::max(narrowest_gate_px, gate_in_sigmas * noise_px));
  }
  return search;
}

PlacementSearch search_widely(const Target& target, const RigFit& fit, double share) {
  PlacementSearch search{target, fit.cameras};
  for (const Camera& camera : fit.cameras) search.gate_px.push_back(share * diagonal_px(camera));
  return search;
}

void settle(const Recording& recording, RigFit& fit, const PlacementSearch& search,
            std::span<const int> frames, double least_gain) {
  const Target& target = recording.target;
  fit.placements = place_in_frames(search, recording.frames, frames);
  if (fit.placements.empty() && !fit.only_free_camera) return;
  fit.noise_px =
      std::max(least_fit_noise_px, std::min(fit.noise_px, noise_levels(target, fit).typical_px));
  place_background(recording.background, fit, search.gate_px);
  adjust(target, fit, soft_limit_of(target, fit), {30, least_gain});
  if (fit.placements.empty()) return;
  fit.noise_px = std::max(least_fit_noise_px, noise_levels(target, fit).typical_px);
}

void settle_roughly(const Recording& recording, RigFit& fit) {
  const std::vector<int> frames = sample_frames(recording, fit.cameras, 60);
  settle(recording, fit, search_widely(recording.target, fit, 0.02), frames, 1e-2);
  settle(recording, fit, search_within_noise(recording.target, fit), frames, 1e-2);
  centre_world(recording.target, fit);
}

void centre_world(const Target& target, RigFit& fit) {
  if (fit.placements.empty()) return;
  const Eigen::Vector3d middle = centroid(visited_points(target, fit));
  fit.move_world(make_pose(Eigen::Matrix3d::Identity(), -middle));
}

}  // namespace recto::calibration
