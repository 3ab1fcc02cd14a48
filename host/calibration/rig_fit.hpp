// A calibration as far as it has come: cameras, and where the target was in each frame.
#pragma once

#include <optional>
#include <vector>

#include "host/calibration/recording.hpp"
#include "host/geometry/lens_terms.hpp"

namespace recto::calibration {

// Enough to fit any ordinary lens within a pixel or two: the focal length, centre, k1 and k2.
inline constexpr LensTerms main_terms = 0b11'1101;

// Noise-free input must lose no dots to rounding, nor its lenses their priors.
inline constexpr double least_fit_noise_px = 0.01;

struct Placement {
  int frame = 0;  // Its place in the recording.
  Pose world_from_target;
  std::vector<Dot> dots;  // Those that fit, each labelled, camera after camera.
};

struct PlacedPoint {
  Eigen::Vector3d position;
  std::vector<Dot> dots;  // Those that fit.
};

// A given lens that may be refined, with the standard deviations of its terms.
struct LensBelief {
  Lens<double> lens;
  LensVector sigma;
};

struct RigFit {
  std::vector<Camera> cameras;  // One without a pose takes no part yet.
  std::vector<LensTerms> solved_terms;
  std::vector<Placement> placements;
  double noise_px = 1;  // Per coordinate. It weighs the lenses' priors against the dots.
  std::vector<PlacedPoint> points;                 // Of the background.
  double point_weight = 1;                         // The target's noise over theirs.
  std::vector<std::optional<LensBelief>> beliefs;  // For each camera, or empty.
  std::optional<int> only_free_camera;

  // Null unless its lens was given and may be refined.
  const LensBelief* belief_of(int camera) const {
    return !beliefs.empty() && beliefs[camera] ? &*beliefs[camera] : nullptr;
  }
  // Whether this recording is all that is known of its lens.
  bool finds_lens(int camera) const { return solved_terms[camera].any() && !belief_of(camera); }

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

// The noise per coordinate that the residuals imply, allowing for what the unknowns absorb.
struct NoiseLevels {
  double typical_px = 0;          // From their median, so blind to wrong dots.
  std::vector<double> camera_px;  // The same for each camera; 0 for one without dots.
};
[[nodiscard]] NoiseLevels noise_levels(const Target& target, const RigFit& fit);

// Where the markers of all placements are in the world.
[[nodiscard]] std::vector<Eigen::Vector3d> visited_points(const Target& target, const RigFit& fit);

}  // namespace recto::calibration
