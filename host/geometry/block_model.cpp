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
  const auto is_solved = [](const BlockPoint& point) { return !point.sigma.isZero(0); };
  if (std::ranges::any_of(block.points, is_solved)) {
    points_.reserve(block.points.size());
    for (const BlockPoint& point : block.points) points_.push_back(point.position);
  }
  const std::size_t lenses = block.lenses.size(),
                    poses = block.cameras.size() + block.targets.size();
  const std::size_t most_unknowns = lens_term_count * lenses + 8 * poses + 3 * points_.size();
  poses_.reserve(poses), parts_.resize(lenses + poses + points_.size());
  prior_weights_.reserve(most_unknowns), prior_means_.reserve(most_unknowns);

  std::vector<const BlockCamera*> last_camera(points_.empty() ? 0 : lenses);
  for (const BlockCamera& camera : block.cameras) {
    if (!points_.empty()) last_camera[camera.lens] = &camera;
  }
  for (const BlockLens& own : block.lenses) {
    const int lens = int(lenses_.size());
    lenses_.push_back(own.lens);
    scales_.emplace_back(own.width_px, own.height_px);
    if (points_.empty() || last_camera[lens] == nullptr) add_lens(lens);
  }
  shared_size_ = size();
  Unknowns* next = parts_.data() + lenses;
  for (const BlockCamera& camera : block.cameras) {
    poses_.emplace_back(camera.camera_from_world, camera.pivot, camera.is_homography);
    add_part(*next++, camera.sigma.data(), camera.is_homography ? 8 : 6);
    if (!points_.empty() && last_camera[camera.lens] == &camera) add_lens(camera.lens);
  }
  const int before_bodies = size();
  for (const BlockTarget& target : block.targets) {
    poses_.emplace_back(target.world_from_target);
    add_part(*next++, target.sigma.data(), 6);
  }
  for (std::size_t i = 0; i < points_.size(); ++i)
    add_part(*next++, block.points[i].sigma.data(), 3);
  has_free_bodies_ = size() > before_bodies;
  if (has_free_bodies_) shared_size_ = before_bodies;

  order_.reserve(block.observations.size());
  for (const BlockObservation& observation : block.observations) {
    const Unknowns* part = of(observation)[has_free_bodies_ ? 2 : 1];
    order_.push_back({part->count > 0 ? part : nullptr, &observation});
  }
  if (!std::ranges::is_sorted(order_, {}, &Ordered::eliminated))
    std::ranges::stable_sort(order_, {}, &Ordered::eliminated);
  find_envelope();
}

void BlockModel::add_part(Unknowns& part, const double* sigmas, int count, const double* means) {
  part.first = size();
  for (int i = 0; i < count; ++i) {
    if (sigmas[i] == 0) continue;
    part.index[part.count++] = std::uint8_t(i);
    prior_weights_.push_back(block_.noise_px / sigmas[i]);
    prior_means_.push_back(means != nullptr ? means[i] : 0);
  }
}

void BlockModel::add_lens(int lens) {
  const LensPrior& prior = block_.lenses[lens].prior;
  LensVector means = prior.mean;
  if (!prior.sigma.isZero(0)) means -= scales_[lens].terms_of(lenses_[lens]);
  add_part(parts_[lens], prior.sigma.data(), lens_term_count, means.data());
}

void BlockModel::find_envelope() {
  envelope_.resize(shared_size_ + 1);
  if (!is_joint()) return;
  for (std::size_t index = 0; index < lenses_.size() + block_.cameras.size(); ++index)
    std::fill_n(envelope_.begin() + parts_[index].first, parts_[index].count, parts_[index].first);
  std::vector<const Unknowns*> coupled;
  for (auto next = order_.begin(); next != order_.end(); coupled.clear()) {
    const Unknowns* eliminated = next->eliminated;
    do {
      const auto parts = of(*next->observation);
      for (const Unknowns* part : {parts[0], parts[1]}) {
        if (part->count > 0) coupled.push_back(part);
      }
      ++next;
    } while (next != order_.end() && eliminated != nullptr && next->eliminated == eliminated);
    if (coupled.empty()) continue;
    const int first = std::ranges::min(coupled, {}, &Unknowns::first)->first;
    for (const Unknowns* part : coupled) {
      if (first < envelope_[part->first])
        std::fill_n(envelope_.begin() + part->first, part->count, first);
    }
  }
}

std::array<const Unknowns*, 3> BlockModel::of(const BlockObservation& observation) const {
  static constexpr Unknowns none;
  const Unknowns* body = &none;
  if (observation.target >= 0) {
    body = &parts_[lenses_.size() + block_.cameras.size() + observation.target];
  } else if (!points_.empty()) {
    body = &parts_[lenses_.size() + poses_.size() + observation.point];
  }
  return {&of_lens(block_.cameras[observation.camera].lens), &of_camera(observation.camera), body};
}

void BlockModel::move_to(const Eigen::VectorXd& unknowns) {
  const std::size_t first_point = lenses_.size() + poses_.size();
  for (std::size_t index = 0; index < parts_.size(); ++index) {
    const Unknowns& part = parts_[index];
    if (part.count == 0) continue;
    LensVector step = LensVector::Zero();
    for (int i = 0; i < part.count; ++i) step[part.index[i]] = unknowns[part.first + i];
    if (index >= first_point) {
      points_[index - first_point] = block_.points[index - first_point].position + step.head<3>();
    } else if (index >= lenses_.size()) {
      poses_[index - lenses_.size()].move_to(step.head<8>());
    } else {
      const Lens<double>& start = block_.lenses[index].lens;
      lenses_[index] = scales_[index].lens_of(scales_[index].terms_of(start) + step, start.fisheye);
    }
  }
}

void BlockModel::write_to(Block& block) const {
  for (std::size_t i = 0; i < lenses_.size(); ++i) block.lenses[i].lens = lenses_[i];
  auto moved = poses_.begin();
  for (BlockCamera& camera : block.cameras) camera.camera_from_world = moved++->pose();
  for (BlockTarget& target : block.targets) target.world_from_target = moved++->pose();
  for (std::size_t i = 0; i < points_.size(); ++i) block.points[i].position = points_[i];
}

bool BlockModel::evaluate(const BlockObservation& observation, bool with_jacobian,
                          LinearObservation& result) const {
  const BlockCamera& given = block_.cameras[observation.camera];
  const MovingPose& camera = poses_[observation.camera];
  const Lens<double>& lens = lenses_[given.lens];
  const auto [of_terms, of_pose, of_body] = of(observation);
  const MovingPose* target =
      observation.target < 0 ? nullptr : &poses_[block_.cameras.size() + observation.target];
  const Eigen::Vector3d& own =
      points_.empty() ? block_.points[observation.point].position : points_[observation.point];
  const Eigen::Vector3d point = target == nullptr ? own : transformed(target->pose(), own);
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
    const Eigen::Matrix<double, 2, 3> by_point = at.px_by_seen * camera.pose().leftCols<3>();
    target == nullptr ? gather(*of_body, by_point.data())
                      : gather(*of_body, target->px_by_step(by_point, own).data());
  }
  return true;
}

}  // namespace recto
