// A calibration as far as it has come: cameras, and where the target was in each frame.
#pragma once

#include <vector>

#include "host/calibration/recording.hpp"
#include "host/geometry/lens_terms.hpp"

namespace recto::calibration {

// Enough to fit any ordinary lens within a pixel or two: the focal length, centre, k1 and k2.
inline constexpr LensTerms main_terms = 0b11'1101;

struct Placement {
  int frame = 0;  // Its place in the recording.
  Pose world_from_target;
  std::vector<Dot> dots;  // Those that fit, each labelled, camera after camera.
};

struct RigFit {
  std::vector<Camera> cameras;  // One without a pose takes no part yet.
  std::vector<LensTerms> solved_terms;
  std::vector<Placement> placements;
  double noise_px = 1;  // Per coordinate. It weighs the lenses' priors against the dots.

  // Frees these terms in every lens that is being solved at all. A fisheye has no tangential ones.
  void solve_terms(LensTerms terms);

  void move_world(const Pose& new_from_old);
};

// Makes its lens a plain one of the same kind, with a focal length of so many image diagonals.
inline void reset_lens(Camera& camera, double diagonals) {
  camera.lens = plain_lens(camera.width_px, camera.height_px, diagonals, camera.lens.fisheye);
}

// The length of a dot's residual, with the target at that pose.
[[nodiscard]] double residual_px(const Camera& camera, const Target& target,
                                 const Pose& world_from_target, const Dot& dot);

// The noise per coordinate that the residuals imply, allowing for what the placements absorb.
struct NoiseLevels {
  double typical_px = 0;          // From their median, so blind to wrong dots.
  std::vector<double> camera_px;  // The same for each camera; 0 for one without dots.
};
[[nodiscard]] NoiseLevels noise_levels(const Target& target, const RigFit& fit);

// Where the markers of all placements are in the world.
[[nodiscard]] std::vector<Eigen::Vector3d> visited_points(const Target& target, const RigFit& fit);

}  // namespace recto::calibration
