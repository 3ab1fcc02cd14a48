#include "host/calibration/floor_frame.hpp"

#include <algorithm>
#include <cmath>

#include "host/base/stop.hpp"
#include "host/geometry/consensus.hpp"

namespace recto::calibration {
namespace {

constexpr std::size_t most_floor_frames = 30;
constexpr int most_triangles = 10;
constexpr double side_tolerance = 0.05;

struct Crossing {
  Eigen::Vector3d point;
  int marker;
};

// Where the rays of two dots meet. Ghosts are among them, but do not have the frame's shape.
std::vector<Crossing> find_crossings(const PlacementSearch& search, const Frame& frame) {
  std::vector<Dot> dots;
  for (const View& view : frame.views) std::ranges::copy(view.dots, std::back_inserter(dots));
  const double same_place = 0.02 * (search.target.markers[0] - search.target.markers[1]).norm();
  std::vector<Crossing> crossings;
  for (const Dot& one : dots) {
    for (const Dot& other : dots) {
      if (other.camera >= one.camera || other.marker != one.marker) continue;
      const auto point = meet_rays(search.cameras, std::array{one, other}, one.marker);
      const auto fits = [&](const Dot& dot) {
        return recto::residual_px(search.cameras[dot.camera], *point, dot.px).norm() <
               search.gate_px[dot.camera];
      };
      const auto is_same = [&](const Crossing& known) {
        return known.marker == one.marker && (known.point - *point).norm() < same_place;
      };
      if (point && fits(one) && fits(other) && std::ranges::none_of(crossings, is_same)) {
        crossings.push_back({*point, one.marker});
      }
    }
  }
  return crossings;
}

// The poses that put three of the markers on three crossings.
std::vector<Pose> poses_of_triangle(const Target& target, const std::vector<int>& corners,
                                    std::span<const Crossing> crossings) {
  const std::array shape{target.markers[corners[0]], target.markers[corners[1]],
                         target.markers[corners[2]]};
  const Eigen::Vector3d u = (shape[1] - shape[0]).normalized(),
                        v = (shape[2] - shape[0]).normalized();
  if ((cross_matrix(u) * v).norm() < 0.1) return {};
  const auto can_be = [&](const Crossing& crossing, int corner) {
    return crossing.marker == unlabelled || crossing.marker == corners[corner];
  };
  const auto is_side = [&](const Crossing& one, const Crossing& other, int from, int to) {
    const double stretch = (one.point - other.point).norm() / (shape[from] - shape[to]).norm();
    return can_be(one, from) && can_be(other, to) && std::abs(stretch - 1) < side_tolerance;
  };
  std::vector<Pose> poses;
  for (const Crossing& a : crossings) {
    for (const Crossing& b : crossings) {
      if (!is_side(a, b, 0, 1)) continue;
      for (const Crossing& c : crossings) {
        if (!is_side(a, c, 0, 2) || !is_side(b, c, 1, 2)) continue;
        if (auto pose = fit_pose(shape, std::array{a.point, b.point, c.point}))
          poses.push_back(*pose);
      }
    }
  }
  return poses;
}

std::optional<Candidate> find_floor_frame(const PlacementSearch& search, const Frame& frame,
                                          const Eigen::Vector3d& up) {
  const std::vector<Crossing> crossings = find_crossings(search, frame);
  const auto candidates_of = [&](const std::vector<int>& corners) {
    std::vector<Candidate> candidates;
    for (const Pose& start : poses_of_triangle(search.target, corners, crossings)) {
      if (auto found = place_near(search, frame, start)) candidates.push_back(std::move(*found));
    }
    return candidates;
  };
  const auto best =
      consensus<Candidate>({int(search.target.markers.size()), 3, most_triangles}, candidates_of,
                           [&](const Candidate& found) {
                             const Pose& pose = found.placement.world_from_target;
                             return -found.support - has_cameras_above(search.cameras, pose, up);
                           });
  return best.empty() ? std::nullopt : std::optional(best[0].model);
}

}  // namespace

bool has_cameras_above(std::span<const Camera> cameras, const Pose& world_from_target,
                       const Eigen::Vector3d& up) {
  double heights = 0;
  for (const Camera& camera : cameras) {
    heights += up.dot(transformed(inverted(world_from_target), centre_of(camera)));
  }
  return heights > 0;
}

std::vector<Placement> place_floor_frame(const PlacementSearch& search,
                                         std::span<const Frame> frames, const Eigen::Vector3d& up) {
  std::vector<Placement> placements;
  for (std::size_t index = 0; index < frames.size();
       index += 1 + frames.size() / most_floor_frames) {
    throw_if_stopped();
    if (std::optional<Candidate> found = find_floor_frame(search, frames[index], up)) {
      placements.push_back(std::move(found->placement));
      placements.back().frame = int(index);
    }
  }
  return placements;
}

}  // namespace recto::calibration
