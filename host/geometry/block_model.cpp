#include "host/geometry/block_model.hpp"

#include <Eigen/Geometry>
#include <algorithm>

namespace recto {

MovingPose::MovingPose(const Pose& world_from_target)
    : pose_(world_from_target), outer_(world_from_target) {}

MovingPose::MovingPose(const Pose& camera_from_world, const Pivot& pivot, bool is_homography)
    : pose_(camera_from_world), is_homography_(is_homography) {
  const Eigen::Matrix3d turn = pose_.leftCols<3>();
  const Eigen::Vector3d pivot_in_camera = transformed(pose_, pivot.centre);
  if (!is_homography) {
    inner_ = make_pose(turn, -(turn * pivot.centre));
    outer_ = make_pose(Eigen::Matrix3d::Identity(), pivot_in_camera);
    return;
  }
  const double scale = 1 / pivot.radius;
  inner_(0, 0) = inner_(1, 1) = scale, inner_(2, 2) = 0;
  inner_.col(3) << -scale * pivot.centre.x(), -scale * pivot.centre.y(), 1;
  outer_ = make_pose(pivot.radius * turn, Eigen::Vector3d::Zero());
  outer_.col(2) = pivot_in_camera;
}

void MovingPose::move_to(const PoseStep& step) {
  Eigen::Vector3d shift = Eigen::Vector3d::Zero();
  if (is_homography_) {
    motion_ << 1 + step[0], step[1], step[2], step[3], 1 + step[4], step[5], step[6], step[7], 1;
  } else {
    // Cayley's form of a turn is radians for small angles, and needs no sines.
    const Eigen::Vector3d half = step.head<3>() / 2;
    motion_ = Eigen::Quaterniond(1, half.x(), half.y(), half.z()).normalized().toRotationMatrix();
    turn_by_step_ = (Eigen::Matrix3d::Identity() + cross_matrix(half)) / (1 + half.squaredNorm());
    shift = step.segment<3>(3);
  }
  pose_ = chained(outer_, chained(make_pose(motion_, shift), inner_));
}

PixelByPose MovingPose::px_by_step(const Eigen::Matrix<double, 2, 3>& px_by_moved,
                                   const Eigen::Vector3d& point) const {
  const Eigen::Matrix<double, 2, 3> by_shift = px_by_moved * outer_.leftCols<3>();
  const Eigen::Vector3d arm = transformed(inner_, point);
  PixelByPose jacobian = PixelByPose::Zero();
  if (is_homography_) {
    for (int i = 0; i < 8; ++i) jacobian.col(i) = by_shift.col(i / 3) * arm[i % 3];
  } else {
    const Eigen::Matrix3d shift_by_turn = cross_matrix(-(motion_ * arm)) * turn_by_step_;
    jacobian.leftCols<3>() = by_shift * shift_by_turn;
    jacobian.middleCols<3>(3) = by_shift;
  }
  return jacobian;
}

BlockModel::BlockModel(const Block& block) : block_(block) {
  const std::size_t poses = block.cameras.size() + block.targets.size();
  const std::size_t most_unknowns = lens_term_count * block.lenses.size() + 8 * poses;
  poses_.reserve(poses), parts_.reserve(block.lenses.size() + poses);
  prior_weights_.reserve(most_unknowns), prior_means_.reserve(most_unknowns);
  for (const BlockLens& own : block.lenses) {
    lenses_.push_back(own.lens);
    const LensScale& scale = scales_.emplace_back(own.width_px, own.height_px);
    const bool is_held = own.prior.sigma.isZero(0);
    add_part(own.prior.sigma.data(), lens_term_count,
             is_held ? own.prior.mean : LensVector(own.prior.mean - scale.terms_of(own.lens)));
  }
  shared_size_ = size();
  for (const BlockCamera& camera : block.cameras) {
    poses_.emplace_back(camera.camera_from_world, camera.pivot, camera.is_homography);
    add_part(camera.sigma.data(), camera.is_homography ? 8 : 6);
  }
  const int before_bodies = size();
  for (const BlockTarget& target : block.targets) {
    poses_.emplace_back(target.world_from_target);
    add_part(target.sigma.data(), 6);
  }
  for (std::size_t index = 0; index < block.points.size(); ++index) {
    const Eigen::Vector3d& sigma = block.points[index].sigma;
    if (sigma.isZero(0)) continue;
    // It moves as a target that cannot turn.
    pose_of_point_.resize(block.points.size(), -1);
    pose_of_point_[index] = int(poses_.size());
    poses_.emplace_back(Pose::Identity());
    add_part(std::array{0.0, 0.0, 0.0, sigma.x(), sigma.y(), sigma.z()}.data(), 6);
  }
  has_free_bodies_ = size() > before_bodies;
  if (has_free_bodies_) shared_size_ = before_bodies;

  order_.reserve(block.observations.size());
  for (const BlockObservation& observation : block.observations) {
    const Unknowns* part = of(observation)[has_free_bodies_ ? 2 : 1];
    order_.push_back({part->count > 0 ? part : nullptr, &observation});
  }
  if (!std::ranges::is_sorted(order_, {}, &Ordered::eliminated))
    std::ranges::stable_sort(order_, {}, &Ordered::eliminated);
}

void BlockModel::add_part(const double* sigmas, int count, const LensVector& means) {
  Unknowns& part = parts_.emplace_back(Unknowns{size()});
  for (int i = 0; i < count; ++i) {
    if (sigmas[i] == 0) continue;
    part.index[part.count++] = std::uint8_t(i);
    prior_weights_.push_back(block_.noise_px / sigmas[i]);
    prior_means_.push_back(means[i]);
  }
}

int BlockModel::body_of(const BlockObservation& observation) const {
  if (observation.target >= 0) return int(block_.cameras.size()) + observation.target;
  return pose_of_point_.empty() ? -1 : pose_of_point_[observation.point];
}

std::array<const Unknowns*, 3> BlockModel::of(const BlockObservation& observation) const {
  static constexpr Unknowns none;
  const int body = body_of(observation);
  return {&of_lens(block_.cameras[observation.camera].lens), &of_camera(observation.camera),
          body < 0 ? &none : &parts_[lenses_.size() + body]};
}

void BlockModel::move_to(const Eigen::VectorXd& unknowns) {
  for (std::size_t index = 0; index < parts_.size(); ++index) {
    const Unknowns& part = parts_[index];
    if (part.count == 0) continue;
    LensVector step = LensVector::Zero();
    for (int i = 0; i < part.count; ++i) step[part.index[i]] = unknowns[part.first + i];
    if (index >= lenses_.size()) {
      poses_[index - lenses_.size()].move_to(step.head<8>());
      continue;
    }
    const Lens<double>& start = block_.lenses[index].lens;
    lenses_[index] = scales_[index].lens_of(scales_[index].terms_of(start) + step, start.fisheye);
  }
}

void BlockModel::write_to(Block& block) const {
  for (std::size_t i = 0; i < lenses_.size(); ++i) block.lenses[i].lens = lenses_[i];
  auto moved = poses_.begin();
  for (BlockCamera& camera : block.cameras) camera.camera_from_world = moved++->pose();
  for (BlockTarget& target : block.targets) target.world_from_target = moved++->pose();
  for (BlockPoint& point : block.points) {
    if (!point.sigma.isZero(0)) point.position += moved++->pose().col(3);
  }
}

bool BlockModel::evaluate(const BlockObservation& observation, bool with_jacobian,
                          LinearObservation& result) const {
  const BlockCamera& given = block_.cameras[observation.camera];
  const MovingPose& camera = poses_[observation.camera];
  const Lens<double>& lens = lenses_[given.lens];
  const auto [of_terms, of_pose, of_body] = of(observation);
  const int body = body_of(observation);
  const Eigen::Vector3d& own = block_.points[observation.point].position;
  const Eigen::Vector3d point = body < 0 ? own : transformed(poses_[body].pose(), own);
  const PhotoPoint at = project(lens, camera.pose(), point);

  // A robust fit passes over what is beyond 89.4 degrees, where a lens's polynomial runs wild.
  const bool is_in_reach = block_.soft_limit_px
                               ? given.is_homography || at.normalised.squaredNorm() < 1e4
                               : at.unfolded || of_terms->count == 0;
  if (!(at.in_front && is_in_reach && std::isfinite(at.px.x() + at.px.y()))) {
    result.residual = {1e4, 1e4};
    result.jacobian.setZero();
    return false;
  }
  result.residual = observation.weight * (at.px - observation.px);
  if (!with_jacobian) return true;

  double* next = result.jacobian.data();
  const auto gather = [&](const Unknowns& part, const double* columns) {
    for (int i = 0; i < 2 * part.count; ++i)
      *next++ = observation.weight * columns[2 * part.index[i / 2] + i % 2];
  };
  if (of_terms->count > 0) gather(*of_terms, scales_[given.lens].px_by_terms(lens, at).data());
  if (of_pose->count > 0) gather(*of_pose, camera.px_by_step(at.px_by_seen, point).data());
  if (of_body->count > 0) {
    gather(*of_body,
           poses_[body].px_by_step(at.px_by_seen * camera.pose().leftCols<3>(), own).data());
  }
  return true;
}

}  // namespace recto
