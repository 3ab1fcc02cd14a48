// A block as a function of its unknowns, which both solvers and the covariance evaluate.
#pragma once

#include <Eigen/Core>
#include <array>
#include <cstdint>
#include <vector>

#include "host/geometry/block.hpp"

namespace recto {

// A pose at some step from where it started: outer * motion(step) * inner.
class MovingPose {
 public:
  explicit MovingPose(const Pose& world_from_target);
  MovingPose(const Pose& camera_from_world, const Pivot& pivot, bool is_homography);

  const Pose& pose() const { return pose_; }
  void move_to(const PoseStep& step);

  // `px_by_moved` is the Jacobian by pose() * point.
  [[nodiscard]] PixelByPose px_by_step(const Eigen::Matrix<double, 2, 3>& px_by_moved,
                                       const Eigen::Vector3d& point) const;

 private:
  Pose pose_, outer_, inner_ = Pose::Identity();
  Eigen::Matrix3d motion_ = Eigen::Matrix3d::Identity(), turn_by_step_ = motion_;
  bool is_homography_ = false;
};

// Those unknowns of one lens, camera, target or point that are not fixed.
struct Unknowns {
  int first = 0, count = 0;                           // Among all the block's.
  std::array<std::uint8_t, lens_term_count> index{};  // Among the part's own.
};

struct LinearObservation {
  Eigen::Vector2d residual;
  // By the unknowns of its lens, its camera, and its target or point, one after the other.
  Eigen::Matrix<double, 2, lens_term_count + 8 + 6> jacobian;
};

// The unknowns are steps from the block as it was given. First come the shared ones, and then
// those that can be eliminated part by part: the targets' and points', or else the cameras'.
// Where points are solved, each lens follows its last camera, which keeps the envelope narrow.
class BlockModel {
 public:
  explicit BlockModel(const Block& block);

  const Block& block() const { return block_; }
  int size() const { return int(prior_weights_.size()); }
  int shared_size() const { return shared_size_; }
  bool has_free_bodies() const { return has_free_bodies_; }  // Targets or points.
  // Whether those are solved together with cameras or lenses.
  bool is_joint() const { return has_free_bodies_ && shared_size_ > 0; }

  const Unknowns& of_lens(int lens) const { return parts_[lens]; }
  const Unknowns& of_camera(int camera) const { return parts_[lenses_.size() + camera]; }
  // Those of its lens, its camera, and its target or point.
  std::array<const Unknowns*, 3> of(const BlockObservation& observation) const;

  // The observations, with those of each eliminated part together. It is null where there is none.
  struct Ordered {
    const Unknowns* eliminated;
    const BlockObservation* observation;
  };
  const std::vector<Ordered>& order() const { return order_; }

  // For each shared unknown, the first that an eliminated part couples it to; and a last 0.
  const std::vector<int>& envelope() const { return envelope_; }

  // An unknown's prior has the residual weight * (unknown - mean).
  const std::vector<double>& prior_weights() const { return prior_weights_; }
  const std::vector<double>& prior_means() const { return prior_means_; }

  void move_to(const Eigen::VectorXd& unknowns);
  void write_to(Block& block) const;

  // False where the point is not seen; its residual is then large, and its Jacobian zero.
  bool evaluate(const BlockObservation& observation, bool with_jacobian,
                LinearObservation& result) const;

 private:
  void add_part(Unknowns& part, const double* sigmas, int count, const double* means = nullptr);
  void add_lens(int lens);
  void find_envelope();

  const Block& block_;
  std::vector<Lens<double>> lenses_;
  std::vector<LensScale> scales_;
  std::vector<MovingPose> poses_;        // The cameras, and then the targets.
  std::vector<Eigen::Vector3d> points_;  // None if all are fixed.
  std::vector<Unknowns> parts_;          // As `lenses_`, `poses_` and `points_`.
  std::vector<int> envelope_;
  std::vector<Ordered> order_;
  std::vector<double> prior_weights_, prior_means_;
  int shared_size_ = 0;
  bool has_free_bodies_ = false;
};

}  // namespace recto
