#include "host/calibration/rig_tie.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <numeric>

#include "host/calibration/background.hpp"
#include "host/calibration/settling.hpp"
#include "host/geometry/linear_algebra.hpp"
#include "host/geometry/statistics.hpp"

namespace recto::calibration {
namespace {

constexpr std::size_t most_tying_frames = 24, most_tying_points = 30;
constexpr int start_directions = 32;

// The frames and points that the camera saw together with the rig.
Recording shared_with_rig(const Recording& recording, const RigFit& rig, int camera) {
  const auto shows_wand = [](const View& view) {
    return !view.readings.empty() && view.readings[0].size() >= 2;
  };
  std::vector<const Frame*> frames;
  for (const Frame& frame : recording.frames) {
    const View* own = frame.view_of(camera);
    if (own && shows_wand(*own) && std::ranges::any_of(frame.views, [&](const View& view) {
          return rig.cameras[view.camera].has_pose && shows_wand(view);
        })) {
      frames.push_back(&frame);
    }
  }
  std::vector<const SeenPoint*> points;
  for (const SeenPoint& point : recording.background) {
    if (std::ranges::count(point.dots, camera, &Dot::camera) > 0 &&
        std::ranges::any_of(point.dots,
                            [&](const Dot& dot) { return rig.cameras[dot.camera].has_pose; })) {
      points.push_back(&point);
    }
  }
  Recording shared{recording.target};
  for (std::size_t i = 0; i < frames.size(); i += 1 + frames.size() / most_tying_frames)
    shared.frames.push_back(*frames[i]);
  for (std::size_t i = 0; i < points.size(); i += 1 + points.size() / most_tying_points)
    shared.background.push_back(*points[i]);
  return shared;
}

class RigTie {
 public:
  RigTie(const Recording& recording, const RigFit& rig, int camera)
      : shared_(shared_with_rig(recording, rig, camera)),
        camera_(camera),
        frames_(shared_.frames.size()),
        middle_(centroid(visited_points(recording.target, rig))),
        gate_px_(std::max(6 * rig.noise_px, 0.002 * diagonal_px(rig.cameras[camera]))),
        blank_{rig.cameras, std::vector<LensTerms>(rig.cameras.size())} {
    std::iota(frames_.begin(), frames_.end(), 0);
    std::vector<double> distances, focals;
    for (const Camera& other : rig.cameras) {
      if (!other.has_pose) continue;
      distances.push_back((centre_of(other) - middle_).norm());
      focals.push_back(other.lens.fx / diagonal_px(other));
      top_ -= other.camera_from_world.block<1, 3>(1, 0);
    }
    distance_ = lower_median(distances);
    blank_.noise_px = rig.noise_px, blank_.only_free_camera = camera;
    if (rig.solved_terms[camera].any()) {
      blank_.solved_terms[camera] = focal_term | k1_term;
      reset_lens(blank_.cameras[camera], lower_median(focals));
    }
    guess_places();
  }

  std::optional<Camera> run() const {
    const double offered = 2 * double(shared_.frames.size()) + double(shared_.background.size());
    if (offered < 2 * least_tying_frames - 2) return std::nullopt;
    Tried best;
    // Upright first, then with the wand's ends exchanged, and then rolled.
    for (const auto& [quarter_turns, reading] : {std::pair(0, 0), {0, 1}, {2, 0}, {1, 0}, {3, 0}}) {
      if (reading > 0 && shared_.target.reversed.empty()) continue;
      for (int index = 0; index < start_directions && best.support < 0.8 * offered; ++index) {
        Tried tried = adjusted_from(index, quarter_turns, reading);
        if (tried.support > best.support) best = std::move(tried);
      }
    }
    if (best.support < 0.55 * offered || best.constraints < 3 * least_tying_frames)
      return std::nullopt;
    return best.camera;
  }

 private:
  struct Tried {
    Camera camera;
    double support = 0;   // 2 for a wand that fits perfectly, and 1 for a point.
    int constraints = 0;  // The equations that those leave for the camera.
  };

  // What one camera alone saw lies along its ray, and is taken to be as far as the volume.
  Eigen::Vector3d along_ray(const Dot& dot) const {
    const Camera& camera = blank_.cameras[dot.camera];
    const double depth = (centre_of(camera) - middle_).norm();
    return transformed(inverted(camera.camera_from_world),
                       depth * ray_of(camera.lens, dot.px).normalized());
  }

  void guess_places() {
    const Target& wand = shared_.target;
    const std::vector<Placement> placed =
        place_in_frames(search_widely(wand, blank_, 0.01), shared_.frames, frames_);
    for (const int frame : frames_) {
      const auto found = std::ranges::find(placed, frame, &Placement::frame);
      if (found != placed.end()) {
        blank_.placements.push_back(*found);
        continue;
      }
      const std::vector<Dot>& dots =
          std::ranges::find_if(shared_.frames[frame].views, [&](const View& view) {
            return blank_.cameras[view.camera].has_pose && !view.readings.empty() &&
                   view.readings[0].size() >= 2;
          })->readings[0];
      const Pose pose = wand_through(wand.markers[dots.front().marker].x(), along_ray(dots.front()),
                                     wand.markers[dots.back().marker].x(), along_ray(dots.back()));
      blank_.placements.push_back({frame, pose, dots});
    }
    for (const SeenPoint& seen : shared_.background) {
      const Dot& other = *std::ranges::find_if(
          seen.dots, [&](const Dot& dot) { return blank_.cameras[dot.camera].has_pose; });
      PlacedPoint point =
          place_point(blank_.cameras, seen.dots).value_or(PlacedPoint{along_ray(other), {other}});
      point.dots.push_back(*std::ranges::find(seen.dots, camera_, &Dot::camera));
      blank_.points.push_back(std::move(point));
    }
    blank_.cameras[camera_].has_pose = true;
  }

  // From one of some directions that are spread over a sphere (Fibonacci's lattice).
  Pose start_pose(int index, int quarter_turns) const {
    const int place = index * 13 % start_directions;
    const double z = 1 - (2 * place + 1.0) / start_directions, radius = std::sqrt(1 - z * z);
    const double angle = 2 * std::numbers::pi * std::numbers::phi * place;
    const Eigen::Vector3d ahead(radius * std::cos(angle), radius * std::sin(angle), z);
    const Eigen::Matrix3d axes = axes_from(cross_matrix(ahead) * top_, ahead) *
                                 rotation_by({0, 0, quarter_turns * std::numbers::pi / 2});
    return inverted(make_pose(axes, middle_ - distance_ * ahead));
  }

  Tried adjusted_from(int index, int quarter_turns, std::size_t reading) const {
    const Target& wand = shared_.target;
    RigFit fit = blank_;
    fit.cameras[camera_].camera_from_world = start_pose(index, quarter_turns);
    for (Placement& placement : fit.placements) {
      const auto& readings = shared_.frames[placement.frame].view_of(camera_)->readings;
      std::ranges::copy(readings[std::min(reading, readings.size() - 1)],
                        std::back_inserter(placement.dots));
    }
    const double diagonal = diagonal_px(fit.cameras[camera_]);
    adjust(wand, fit, 0.02 * diagonal, {.most_steps = 25, .least_gain = 1e-2});
    for (const double share : {0.03, 0.01})
      settle(shared_, fit, search_widely(wand, fit, share), frames_, 1e-2);

    Tried tried{fit.cameras[camera_]};
    const auto judge = [&](std::span<const Dot> dots, int points, auto residual_of) {
      const auto own = std::ranges::count(dots, camera_, &Dot::camera);
      double squares = 0;
      for (const Dot& dot : dots)
        squares += std::pow(residual_of(dot) / gate_px_, 2) / double(dots.size());
      if (own == 0 || !(squares < 1)) return;
      tried.support += points * (1 - squares);
      tried.constraints += 2 * points - (std::ssize(dots) <= 2 * own);
    };
    for (const Placement& placement : fit.placements) {
      judge(placement.dots, 2, [&](const Dot& dot) {
        return residual_px(fit.cameras[dot.camera], wand, placement.world_from_target, dot);
      });
    }
    for (const PlacedPoint& point : fit.points) {
      judge(point.dots, 1, [&](const Dot& dot) {
        return recto::residual_px(fit.cameras[dot.camera], point.position, dot.px).norm();
      });
    }
    return tried;
  }

  Recording shared_;
  int camera_;
  std::vector<int> frames_;
  Eigen::Vector3d middle_, top_ = Eigen::Vector3d::Zero();
  double gate_px_, distance_ = 0;
  RigFit blank_;  // With the wands and points where they start.
};

}  // namespace

bool tie_to_rig(const Recording& recording, RigFit& rig, int camera) {
  if (rig.placements.empty()) return false;
  const std::optional<Camera> tied = RigTie(recording, rig, camera).run();
  if (tied) rig.cameras[camera] = *tied;
  return tied.has_value();
}

}  // namespace recto::calibration
