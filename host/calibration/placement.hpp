// Finding the target in one frame, with the cameras held fixed: where it is, and which dots are
// its.
#pragma once

#include <optional>
#include <span>
#include <vector>

#include "host/calibration/rig_fit.hpp"

namespace recto::calibration {

struct PlacementSearch {
  const Target& target;
  std::span<const Camera> cameras;
  std::vector<double>
      gate_px;  // For each camera: a dot further from its marker is not that marker.
};

struct Candidate {
  Placement placement;
  double support = 0;  // 1 for each dot that fits perfectly, falling to 0 at the gate.
};

// The placement near `start` that most dots agree with. Nothing if they are too few to prove it.
[[nodiscard]] std::optional<Candidate> place_near(const PlacementSearch& search, const Frame& frame,
                                                  const Pose& start);

// For a wand or a board, in parallel. Frames in which it is not found are left out.
[[nodiscard]] std::vector<Placement> place_in_frames(const PlacementSearch& search,
                                                     std::span<const Frame> frames,
                                                     std::span<const int> chosen);

// The point nearest to the rays of the dots with that label. Nothing for fewer than two rays, for
// parallel ones, or behind a camera.
[[nodiscard]] std::optional<Eigen::Vector3d> meet_rays(std::span<const Camera> cameras,
                                                       std::span<const Dot> dots, int marker);

// The pose of a wand that has these two of its positions as near as it can to those points.
[[nodiscard]] Pose wand_through(double along, const Eigen::Vector3d& point, double other_along,
                                const Eigen::Vector3d& other_point);

// A wand through the triangulated markers of labelled dots.
struct WandSighting {
  Pose world_from_wand;
  double stretch = 1;  // Its length as triangulated, over the true one.
};
[[nodiscard]] std::optional<WandSighting> sight_wand(const Target& wand,
                                                     std::span<const Camera> cameras,
                                                     std::span<const Dot> dots);

}  // namespace recto::calibration
