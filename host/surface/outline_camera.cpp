#include "host/surface/outline_camera.hpp"

#include <Eigen/Geometry>
#include <algorithm>
#include <cmath>

#include "host/base/error.hpp"
#include "host/geometry/blunders.hpp"
#include "host/geometry/least_squares.hpp"

namespace recto {
namespace {

constexpr double nominal_focal_share = 0.03;  // How far EXIF's focal length is usually out.
constexpr double most_focal_share = 0.15;

// The column's frame: z along the axis from midway between the levels, and x towards the camera.
// Its unit is the distance between the levels.
struct Level {
  double height = 0, radius = 0;
  double flare = 0;  // The radius's slope along the height.
};

struct Viewpoint {
  Eigen::Matrix3d camera_from_column;
  double distance = 0, height = 0;  // Of the camera, which is at (distance, 0, height).
  Lens<double> lens;
};

// On a ledge, such as the foot of a base, the outline ends on the rim: the widest circle counts.
Level level_at(const Profile& profile, double height) {
  std::optional<Level> widest;
  for (std::size_t i = 1; i < profile.size(); ++i) {
    const ProfilePoint &from = profile[i - 1], &to = profile[i];
    const double share = (height - from.height) / (to.height - from.height);
    const bool extends = (i == 1 && share < 0) || (i + 1 == profile.size() && share > 1);
    if (!std::isfinite(share) || !(extends || std::abs(share - 0.5) <= 0.5 + 1e-9)) continue;
    const Level level{height, std::lerp(from.radius, to.radius, share),
                      (to.radius - from.radius) / (to.height - from.height)};
    if (!widest || level.radius > widest->radius) widest = level;
  }
  if (!widest || !(widest->radius > 0)) {
    throw Error("the surface has no width at one of the outline's levels",
                "Choose two heights within its profile.");
  }
  return *widest;
}

// Where a ray from the camera grazes the level's circle. `side` is -1 on the left.
Eigen::Vector3d grazed_point(const Level& level, const Viewpoint& from, double side) {
  const double cosine = (level.radius + level.flare * (from.height - level.height)) / from.distance;
  return {level.radius * cosine, side * level.radius * std::sqrt(1 - cosine * cosine),
          level.height};
}

class OutlineSolver {
 public:
  OutlineSolver(const std::array<Level, 2>& levels, const OutlineView& view)
      : levels_(levels), view_(view), noise_px_(usual_noise_px(view.width_px, view.height_px)) {}

  // The marks make a trapezium. Its two chords meet in the vanishing point of the horizontal, and
  // their known lengths give their depths, and so the vanishing point of the axis.
  Viewpoint start(const Lens<double>& lens) const {
    std::array<std::array<Eigen::Vector3d, 2>, 2> rays;
    for (int i = 0; i < 2; ++i) {
      rays[i] = {ray_of(lens, view_.levels[i].left_px), ray_of(lens, view_.levels[i].right_px)};
    }
    Eigen::Vector3d across = rays[0][0].cross(rays[0][1]).cross(rays[1][0].cross(rays[1][1]));
    across = across.normalized() * std::copysign(1, across.dot(rays[0][1] - rays[0][0]));
    std::array<Eigen::Vector3d, 2> middles;
    for (int i = 0; i < 2; ++i) {
      const auto& [left, right] = rays[i];
      const double depth =
          2 * levels_[i].radius * across.cross(right).norm() / left.cross(right).norm();
      middles[i] = depth * left + levels_[i].radius * across;
    }
    Eigen::Vector3d up = (middles[1] - middles[0]) * (levels_[1].height - levels_[0].height);
    up = (up - across * across.dot(up)).normalized();
    Viewpoint from{.lens = lens};
    from.camera_from_column << across.cross(up), across, up;
    const Eigen::Vector3d eye =
        from.camera_from_column.transpose() * (middles[0] + middles[1]) / -2;
    from.distance = std::max(eye.x(), 1.5 * std::max(levels_[0].radius, levels_[1].radius));
    from.height = eye.z();
    return from;
  }

  static Viewpoint moved(Viewpoint from, const Eigen::VectorXd& step) {
    from.camera_from_column = rotation_by(step.head<3>()) * from.camera_from_column;
    from.height += step[3] * from.distance;
    from.distance *= std::exp(step[4]);
    if (step.size() > 5) from.lens.fx = from.lens.fy *= std::exp(step[5]);
    return from;
  }

  SmallFit refine(const Viewpoint& from) const {
    return minimise_squares([&](const auto& step) { return residuals_px(moved(from, step)); },
                            Eigen::VectorXd::Zero(view_.lens ? 5 : 6));
  }

  double noise_px() const { return noise_px_; }

 private:
  // Those of the marks, and the prior of the nominal focal length.
  Eigen::VectorXd residuals_px(const Viewpoint& from) const {
    Eigen::VectorXd residuals = Eigen::VectorXd::Zero(9);
    for (int i = 0; i < 4; ++i) {
      const OutlineLevel& marks = view_.levels[i / 2];
      const Eigen::Vector3d seen =
          from.camera_from_column * (grazed_point(levels_[i / 2], from, i % 2 == 0 ? -1 : 1) -
                                     Eigen::Vector3d(from.distance, 0, from.height));
      const double depth = seen.z() > 0 ? seen.z() : NAN;
      const MappedPoint<double> px = to_pixel(from.lens, seen.x() / depth, seen.y() / depth);
      residuals.segment<2>(2 * i) =
          Eigen::Vector2d(px.x, px.y) - (i % 2 == 0 ? marks.left_px : marks.right_px);
    }
    if (view_.nominal_focal_px && !view_.lens) {
      residuals[8] =
          noise_px_ * std::log(from.lens.fx / *view_.nominal_focal_px) / nominal_focal_share;
    }
    return residuals;
  }

  std::array<Level, 2> levels_;
  const OutlineView& view_;
  double noise_px_;
};

std::vector<Lens<double>> lenses_to_try(const OutlineView& view) {
  if (view.lens) return {*view.lens};
  const double diagonal_px = std::hypot(view.width_px, view.height_px);
  std::vector<Lens<double>> lenses;
  for (const double factor : {1.0, 0.5, 2.0}) {
    const double focal_px = factor * view.nominal_focal_px.value_or(diagonal_px);
    lenses.push_back(plain_lens(view.width_px, view.height_px, focal_px / diagonal_px));
  }
  return lenses;
}

}  // namespace

OutlineFit orient_by_outline(const RevolutionShape& shape, const OutlineView& view) {
  const double middle = (view.levels[0].height + view.levels[1].height) / 2;
  const double unit = std::abs(view.levels[1].height - view.levels[0].height);
  if (unit == 0)
    throw Error("the outline's two levels are the same", "Choose two that are far apart.");
  std::array<Level, 2> levels;
  for (int i = 0; i < 2; ++i) {
    const Level level = level_at(shape.profile, view.levels[i].height);
    levels[i] = {(level.height - middle) / unit, level.radius / unit, level.flare};
  }
  const OutlineSolver solver(levels, view);
  std::optional<SmallFit> best;
  Viewpoint from;
  for (const Lens<double>& lens : lenses_to_try(view)) {
    const Viewpoint start = solver.start(lens);
    const SmallFit fit = solver.refine(start);
    if (best && best->cost() <= fit.cost()) continue;
    best = fit;
    from = OutlineSolver::moved(start, fit.unknowns);
  }

  OutlineFit result{.rms_px = best->residuals.head<8>().norm() / 2};
  if (!(result.rms_px < 10 * solver.noise_px())) {
    throw Error("no camera sees the surface's outline at these four marks",
                "Check their order, their two heights and the surface's radius.");
  }
  if (!view.lens && best->cofactor) {
    result.focal_sigma_share = solver.noise_px() * std::sqrt((*best->cofactor)(5, 5));
  }
  if (!best->cofactor || result.focal_sigma_share > most_focal_share) {
    throw Error("the outline does not reveal the focal length, as the photo was taken square on",
                "Give the lens in [lens], add a photo that the same camera took from higher or "
                "lower, or use one whose EXIF data has its focal length.");
  }
  const Axis& axis = shape.axis;
  const Eigen::Vector3d towards = axis.radial(view.angle_rad);
  Eigen::Matrix3d world_from_column;
  world_from_column << towards, axis.direction.cross(towards), axis.direction;
  const Eigen::Matrix3d rotation = from.camera_from_column * world_from_column.transpose();
  const Eigen::Vector3d eye =
      axis.origin + unit * from.distance * towards + (middle + unit * from.height) * axis.direction;
  result.camera = {.width_px = view.width_px, .height_px = view.height_px, .lens = from.lens};
  result.camera.camera_from_world = make_pose(rotation, -rotation * eye);
  return result;
}

}  // namespace recto
