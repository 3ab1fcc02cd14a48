// A block: cameras, the lenses that they share, points, rigid targets, and where they were seen.
// A plane's photos, a resection, a wand and a board are all set-ups of it.
//
// Every part has a sigma for each of its unknowns: 0 fixes it, a finite one ties it to its given
// value with that standard deviation, and infinity frees it.
#pragma once

#include <Eigen/Core>
#include <cmath>
#include <optional>
#include <vector>

#include "host/geometry/lens_terms.hpp"

namespace recto {

// A pose's unknowns are a turn and a shift: along a camera's axes, or a target's own. Those of a
// homography are eight entries of a projective motion of its plane.
using PoseStep = Eigen::Vector<double, 8>;
using PixelByPose = Eigen::Matrix<double, 2, 8>;

// A camera turns about a place amid its points, so that map coordinates cost no digits, and
// distance and direction stay apart even through a long lens.
struct Pivot {
  Eigen::Vector3d centre = Eigen::Vector3d::Zero();
  double radius = 1;  // The points' RMS distance from there.
};

struct BlockLens {
  Lens<double> lens;
  int width_px = 0, height_px = 0;  // Needed only where a term is solved.
  LensPrior prior;
};

struct BlockCamera {
  Pose camera_from_world;
  int lens = 0;
  PoseStep sigma = PoseStep::Constant(INFINITY);
  bool is_homography = false;
  Pivot pivot;
};

struct BlockPoint {
  Eigen::Vector3d position;  // In the world, or on the target that an observation names.
  Eigen::Vector3d sigma = Eigen::Vector3d::Zero();  // Always 0 on a target.
};

struct BlockTarget {
  Pose world_from_target;
  PoseStep sigma = PoseStep::Constant(INFINITY);
};

struct BlockObservation {
  int camera = 0, point = 0;
  Eigen::Vector2d px;
  int target = -1;
  double weight = 1;  // The block's noise over its own.
};

struct Block {
  std::vector<BlockLens> lenses;
  std::vector<BlockCamera> cameras;
  std::vector<BlockPoint> points;
  std::vector<BlockTarget> targets;
  std::vector<BlockObservation> observations;
  double noise_px = 1;  // Per coordinate. It weighs the priors against the observations.
  // A residual of this length has half its weight (Cauchy's loss). Without it the fit is by least
  // squares, and no point may be behind its camera or past the fold of a lens that is solved.
  std::optional<double> soft_limit_px;

  [[nodiscard]] Camera camera(int index) const {
    const BlockLens& own = lenses[cameras[index].lens];
    return {.width_px = own.width_px,
            .height_px = own.height_px,
            .lens = own.lens,
            .camera_from_world = cameras[index].camera_from_world,
            .is_homography = cameras[index].is_homography};
  }
};

}  // namespace recto
