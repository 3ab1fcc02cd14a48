#include <algorithm>

#include "host/calibration/chain.hpp"
#include "host/calibration/diagnosis.hpp"
#include "host/calibration/rig_tie.hpp"
#include "host/calibration/settling.hpp"
#include "host/calibration/wand_pair.hpp"

namespace recto::calibration {
namespace {

constexpr double least_parallax = 0.01;
constexpr double ample_parallax = 0.25;

// The frames that each two cameras share, with two background points for one more.
Eigen::MatrixXi count_links(const Recording& recording, int camera_count) {
  Eigen::MatrixXi points = Eigen::MatrixXi::Zero(camera_count, camera_count);
  for (const SeenPoint& point : recording.background) {
    for (const Dot& one : point.dots) {
      for (const Dot& other : point.dots) ++points(one.camera, other.camera);
    }
  }
  const Eigen::MatrixXi frames = count_shared_frames(recording, camera_count);
  // No number of points makes a link ample, since they give no scale.
  return frames.cwiseMax((frames + points / 2).cwiseMin(ample_shared_frames - 1));
}

class WandChain {
 public:
  WandChain(const Recording& recording, RigFit& rig)
      : recording_(recording),
        rig_(rig),
        shared_(count_links(recording, int(rig.cameras.size()))),
        untried_(shared_),
        links_when_tried_(rig.cameras.size()) {}

  void grow() {
    int size = 0, settled_size = 0;
    while (const std::optional<int> camera = next_camera(size == 0)) {
      if (!join(*camera, size == 0)) continue;
      size = int(std::ranges::count_if(rig_.cameras, &Camera::has_pose));
      // In a large rig, adjusting after every camera would take most of the time.
      if (2 * size < 3 * settled_size && size > 4) continue;
      settle_roughly(recording_, rig_);
      settled_size = size;
    }
    if (size == 0 && most_parallax_.value_or(1) < least_parallax) throw flat_wand_error();
    if (size > settled_size) settle_roughly(recording_, rig_);
  }

 private:
  // The cameras that one could be paired with, from the most shared frames down.
  std::vector<int> partners_of(int camera, bool is_first) const {
    std::vector<int> partners;
    for (int other = 0; other < untried_.rows(); ++other) {
      if (other != camera && (is_first || rig_.cameras[other].has_pose) &&
          untried_(camera, other) >= least_shared_frames) {
        partners.push_back(other);
      }
    }
    std::ranges::stable_sort(partners, std::greater(),
                             [&](int other) { return untried_(camera, other); });
    return partners;
  }

  // With the whole rig, for a camera that shares few frames with any one of it. 0 if it has been
  // tried with those.
  int untried_weak_links(int camera) const {
    int links = 0;
    for (int other = 0; other < shared_.rows(); ++other) {
      if (!rig_.cameras[other].has_pose) continue;
      if (shared_(camera, other) >= ample_shared_frames) return 0;
      links += shared_(camera, other);
    }
    return links > links_when_tried_[camera] ? links : 0;
  }

  std::optional<int> next_camera(bool is_first) const {
    std::optional<int> best;
    int most_frames = 0;
    for (int camera = 0; camera < untried_.rows(); ++camera) {
      if (rig_.cameras[camera].has_pose) continue;
      int frames = 0;
      for (const int partner : partners_of(camera, is_first)) frames += untried_(camera, partner);
      frames = std::max(frames, untried_weak_links(camera));
      if (frames > most_frames) best = camera, most_frames = frames;
    }
    return best;
  }

  // With a few partners, the most promising first. Near neighbours share the most frames, but fix
  // depth poorly.
  std::vector<EpipolarFit> try_partners(int camera, bool is_first) {
    std::vector<EpipolarFit> fits;
    const std::vector<int> partners = partners_of(camera, is_first);
    for (std::size_t rank = 0; rank < partners.size(); rank += 1 + rank / 2) {
      const int partner = partners[rank];
      untried_(camera, partner) = untried_(partner, camera) = 0;
      std::optional<EpipolarFit> fit = fit_epipolar(recording_, rig_.cameras, {partner, camera});
      if (!fit) continue;
      most_parallax_ = std::max(most_parallax_.value_or(0), fit->parallax);
      if (is_first && fit->parallax < least_parallax) continue;
      fits.push_back(std::move(*fit));
      if (!is_first && fits.back().parallax > ample_parallax && fits.back().agreeing.size() > 80) {
        break;
      }
    }
    std::ranges::stable_sort(fits, std::greater(), [](const EpipolarFit& fit) {
      return double(fit.agreeing.size()) * std::min(fit.parallax, ample_parallax);
    });
    return fits;
  }

  bool join(int camera, bool is_first) {
    if (const int links = untried_weak_links(camera); links > 0) {
      links_when_tried_[camera] = links;
      if (tie_to_rig(recording_, rig_, camera)) return true;
    }
    for (const EpipolarFit& epipolar : try_partners(camera, is_first)) {
      std::optional<RigFit> pair = solve_wand_pair(recording_, rig_, epipolar);
      if (!pair) continue;
      const int partner = epipolar.cameras[0];
      if (is_first) {
        rig_.cameras[partner] = pair->cameras[partner];
        rig_.noise_px = pair->noise_px;
        untried_ = shared_;
      }
      pair->move_world(chained(inverted(rig_.cameras[partner].camera_from_world),
                               pair->cameras[partner].camera_from_world));
      rig_.cameras[camera] = pair->cameras[camera];
      return true;
    }
    return false;
  }

  const Recording& recording_;
  RigFit& rig_;
  Eigen::MatrixXi shared_;
  Eigen::MatrixXi untried_;  // The same, or 0 for a pair that has been tried.
  std::vector<int> links_when_tried_;
  std::optional<double> most_parallax_;
};

}  // namespace

Eigen::MatrixXi count_shared_frames(const Recording& recording, int camera_count) {
  Eigen::MatrixXi shared = Eigen::MatrixXi::Zero(camera_count, camera_count);
  const auto shows_target = [](const View& view) {
    return !view.readings.empty() && view.dots.size() >= 2;
  };
  for (const Frame& frame : recording.frames) {
    for (const View& one : frame.views) {
      if (!shows_target(one)) continue;
      for (const View& other : frame.views) shared(one.camera, other.camera) += shows_target(other);
    }
  }
  return shared;
}

void chain_by_wand(const Recording& recording, RigFit& rig) { WandChain(recording, rig).grow(); }

}  // namespace recto::calibration
