#include "host/calibration/adjustment.hpp"

#include <ceres/iteration_callback.h>
#include <ceres/loss_function.h>
#include <ceres/problem.h>
#include <ceres/sized_cost_function.h>
#include <ceres/solver.h>
#include <glog/logging.h>

#include <mutex>

#include "host/base/stop.hpp"

namespace recto::calibration {
namespace {

// Ceres's unknowns are steps away from the fit as it was given.
struct CameraUnknowns {
  const Camera* start;
  CameraStep freedom;
  CameraStep step = CameraStep::Zero();
};

template <int Rows, int Columns>
using Slopes = Eigen::Map<Eigen::Matrix<double, Rows, Columns, Eigen::RowMajor>>;

Lens<double> stepped_lens(const Lens<double>& lens, const CameraStep& step) {
  return with_values(lens, values_of(lens) + step.tail<lens_term_count>());
}

class DotMiss final : public ceres::SizedCostFunction<2, 6, camera_unknowns> {
 public:
  DotMiss(const CameraUnknowns& camera, const Pose& placement, const Eigen::Vector3d& marker,
          const Dot& dot)
      : camera_(camera), placement_(placement), marker_(marker), dot_(dot) {}

  bool Evaluate(const double* const* unknowns, double* miss, double** slopes) const override {
    if (is_stopped()) return false;  // A whole step can take seconds.
    const PoseStep target_step(unknowns[0]);
    const CameraStep camera_step(unknowns[1]);
    const std::optional<MarkerProjection> projected =
        project_marker(stepped_lens(camera_.start->lens, camera_step),
                       stepped(camera_.start->camera_from_world, camera_step.head<6>()),
                       stepped(placement_, target_step), marker_);
    // One wrong dot behind a camera must not hold up the step, so it is merely a large miss.
    MarkerProjection at = projected.value_or(MarkerProjection{
        dot_.px.array() + 1e4, decltype(at.by_camera)::Zero(), decltype(at.by_target)::Zero()});
    Eigen::Vector2d::Map(miss) = at.px - dot_.px;
    if (!slopes) return true;
    at.by_target.leftCols<3>() *= turn_by_step(target_step.head<3>());
    at.by_camera.leftCols<3>() *= turn_by_step(camera_step.head<3>());
    Slopes<2, 6>{slopes[0]} = at.by_target;
    Slopes<2, camera_unknowns>{slopes[1]} = at.by_camera * camera_.freedom.asDiagonal();
    return true;
  }

 private:
  const CameraUnknowns& camera_;
  const Pose& placement_;
  const Eigen::Vector3d& marker_;
  const Dot& dot_;
};

class LensPull final : public ceres::SizedCostFunction<lens_term_count, camera_unknowns> {
 public:
  LensPull(const CameraUnknowns& camera, double noise_px) {
    const LensPrior prior = lens_prior(*camera.start);
    offset_ = values_of(camera.start->lens) - prior.mean;
    weight_ = noise_px * camera.freedom.tail<lens_term_count>().cwiseQuotient(prior.sigma);
  }

  bool Evaluate(const double* const* unknowns, double* pull, double** slopes) const override {
    LensValues::Map(pull) = weight_.cwiseProduct(offset_ + LensValues(unknowns[0] + 6));
    if (!slopes) return true;
    Slopes<lens_term_count, camera_unknowns> by_camera(slopes[0]);
    by_camera.setZero().rightCols<lens_term_count>().diagonal() = weight_;
    return true;
  }

 private:
  LensValues offset_, weight_;
};

class StopWatcher final : public ceres::IterationCallback {
 public:
  ceres::CallbackReturnType operator()(const ceres::IterationSummary&) override {
    return is_stopped() ? ceres::SOLVER_ABORT : ceres::SOLVER_CONTINUE;
  }
};

double solve(ceres::Problem& problem, std::shared_ptr<ceres::ParameterBlockOrdering> order,
             const AdjustmentSettings& settings) {
  // Ceres warns of every rejected step through glog, whatever its own options say.
  static std::once_flag silenced;
  std::call_once(silenced, [] { FLAGS_minloglevel = google::GLOG_FATAL; });

  StopWatcher watcher;
  ceres::Solver::Options options;
  options.linear_solver_type = ceres::DENSE_SCHUR;
  options.linear_solver_ordering = std::move(order);
  options.num_threads = 1;  // Several would add their sums in a different order on each run.
  options.max_num_iterations = settings.most_steps;
  options.function_tolerance = settings.least_gain;
  options.initial_trust_region_radius = 1e6;
  // Some damping has to remain, since no dot shows a wand's roll or an unknown that is held.
  options.max_trust_region_radius = 1e10;
  options.logging_type = ceres::SILENT;
  options.callbacks = {&watcher};
  ceres::Solver::Summary summary;
  ceres::Solve(options, &problem, &summary);
  throw_if_stopped();
  return summary.IsSolutionUsable() ? summary.final_cost : INFINITY;
}

}  // namespace

double adjust(const Target& target, RigFit& fit, const AdjustmentSettings& settings) {
  if (fit.placements.empty()) return INFINITY;
  ceres::CauchyLoss loss(settings.soft_limit_px);
  ceres::Problem::Options ownership;
  ownership.loss_function_ownership = ceres::DO_NOT_TAKE_OWNERSHIP;
  ceres::Problem problem(ownership);
  const auto order = std::make_shared<ceres::ParameterBlockOrdering>();

  // Ceres orders a group's unknowns by address, so each kind lies in one array.
  std::vector<CameraUnknowns> cameras;
  cameras.reserve(fit.cameras.size());
  for (int index = 0; index < std::ssize(fit.cameras); ++index) {
    CameraUnknowns& camera = cameras.emplace_back(&fit.cameras[index], fit.freedom_of(index));
    if (!camera.start->has_pose) continue;
    problem.AddResidualBlock(new LensPull(camera, fit.noise_px), nullptr, camera.step.data());
    order->AddElementToGroup(camera.step.data(), 1);
  }
  std::vector<PoseStep> steps(fit.placements.size(), PoseStep::Zero());
  for (std::size_t index = 0; index < steps.size(); ++index) {
    throw_if_stopped();
    const Placement& placement = fit.placements[index];
    for (const Dot& dot : placement.dots) {
      CameraUnknowns& camera = cameras[dot.camera];
      problem.AddResidualBlock(
          new DotMiss(camera, placement.world_from_target, target.markers[dot.marker], dot), &loss,
          steps[index].data(), camera.step.data());
    }
    order->AddElementToGroup(steps[index].data(), 0);
  }

  const double cost = solve(problem, order, settings);

  for (std::size_t index = 0; index < cameras.size(); ++index) {
    Camera& camera = fit.cameras[index];
    const CameraStep& step = cameras[index].step;
    camera.camera_from_world = stepped(camera.camera_from_world, step.head<6>());
    if (fit.solved_terms[index].any())
      camera.lens = with_fold_limit(stepped_lens(camera.lens, step));
  }
  for (std::size_t index = 0; index < steps.size(); ++index) {
    Pose& pose = fit.placements[index].world_from_target;
    pose = stepped(pose, steps[index]);
  }
  return cost;
}

}  // namespace recto::calibration
