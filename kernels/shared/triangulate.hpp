// The triangulation kernel: from a batch's views of one point, or of one SIMD vector of points, to
// its position, error bars and residuals.
#pragma once

#include "kernels/shared/triangulation_solvers.hpp"

namespace recto {

template <typename Real, typename Status>
HOST_DEVICE Real status_if(MaskOf<Real> condition, Status status, Real otherwise) {
  return select(condition, Real(double(status)), otherwise);
}

// With the ray of a perfect lens.
template <typename Real>
HOST_DEVICE void fill_view(const PointView<Real>& view, const double* input, Real weight) {
  const RigCamera& camera = *view.camera;
  const Lens<double>& lens = camera.lens;
  const MaskOf<Real> is_seen = weight > Real(0.0);
  const Real y_px = load_at<Real>(input + int(ViewInput::y_px) * points_per_group);
  view.x_px = select(is_seen, load_at<Real>(input), Real(lens.cx));
  view.y_px = select(is_seen, y_px, Real(lens.cy));
  view.v = (view.y_px - lens.cy) * camera.per_fy;
  view.u = (view.x_px - lens.cx - lens.skew * view.v) * camera.per_fx;
  view.last_step = camera.distorts ? 1.0 : 0.0;
  view.weight = weight;
  view.used_weight = camera.left_out ? Real(0.0) : weight;
}

// Gives each view the status that it keeps unless it can be undistorted.
template <typename Real>
HOST_DEVICE PointViews<Real> load_views(const TriangulationBatch& batch, int point,
                                        ViewPlace<Real> room) {
  const double* input =
      batch.view_inputs + view_slot(batch.camera_count, point, 0, ViewInput::x_px);
  double* status = batch.view_outputs + view_slot(batch.camera_count, point, 0, ViewOutput::status);
  ViewPlace<Real> next = room;
  for (int index = 0; index < batch.camera_count; ++index) {
    const RigCamera& camera = batch.cameras[index];
    const Real weight = load_at<Real>(input + int(ViewInput::weight) * points_per_group);
    const MaskOf<Real> is_seen = weight > Real(0.0);
    if (any(is_seen)) {
      *next.camera = &camera;
      fill_view(*next, input, weight);
      ++next;
    }
    store_at(status,
             status_if(is_seen, ViewStatus::outside_lens, Real(double(ViewStatus::absent))));
    input += int(ViewInput::count) * points_per_group;
    status += int(ViewOutput::count) * points_per_group;
  }
  return {room, next};
}

template <typename Real>
HOST_DEVICE MaskOf<Real> is_behind_a_camera(const PointViews<Real>& views) {
  MaskOf<Real> behind = no_lanes<Real>();
  for (const PointView<Real>& view : views) {
    behind = behind | (view.is_used() & (view.for_pixel().x.value == Real(out_of_sight_px)));
  }
  return behind;
}

template <typename Real>
struct FitVerdict {
  Real status;
  MaskOf<Real> may_be_narrow;  // Then are_narrow() has the last word.
};

// Why a fit is no solution, if it is not.
template <typename Real>
HOST_DEVICE FitVerdict<Real> judge_fit(const PixelFit<Real>& fit, const Vec3<Real>& point,
                                       MaskOf<Real> is_behind, double least_ray_sine) {
  const Real least_spread = least_ray_sine * least_ray_sine;
  const MaskOf<Real> is_finite = dot(point, point) < Real(HUGE_VAL);
  // Narrow rays that pass near the point imply a large condition number, which is cheaper to test.
  const Real condition = fit.sums.matrix.trace() * abs(fit.covariance.trace());
  const MaskOf<Real> may_be_narrow =
      !((fit.sums.cost_at_zero < Real(100.0)) & (condition * least_spread < Real(1.0)));
  Real status = status_if(!(condition < Real(1e14)), PointStatus::parallel_rays,
                          Real(double(PointStatus::solved)));
  status = status_if(is_behind, PointStatus::behind_camera, status);
  return {status_if(!is_finite, PointStatus::conflicting_views, status), may_be_narrow};
}

// By the sum of squared sines of the angles between all pairs of rays. Rays that meet head on fix a
// point no better than parallel ones.
template <typename Real>
HOST_DEVICE MaskOf<Real> are_narrow(const Symmetric3<Real>& directions, double least_ray_sine) {
  return directions.adjugate().trace() < Real(least_ray_sine * least_ray_sine);
}

template <typename Real>
HOST_DEVICE Real judge_geometry(const PointViews<Real>& views, const PixelFit<Real>& fit,
                                const Vec3<Real>& point, double least_ray_sine,
                                MaskOf<Real> active) {
  FitVerdict<Real> verdict = judge_fit(fit, point, is_behind_a_camera(views), least_ray_sine);
  if (!any(active & verdict.may_be_narrow)) return verdict.status;
  Symmetric3<Real> directions = Symmetric3<Real>::zero();
  add_directions(directions, views);
  return status_if(active & verdict.may_be_narrow & are_narrow(directions, least_ray_sine),
                   PointStatus::parallel_rays, verdict.status);
}

template <typename Real>
struct PointSolution {
  Real status;
  Vec3<Real> point;  // Where the views were last linearised.
  PixelFit<Real> fit;

  HOST_DEVICE MaskOf<Real> is_solved() const { return status == Real(double(PointStatus::solved)); }
};

// `refined`, and `robust`. That first drops views one by one, and starts again from the consensus
// of pairs where this leaves no clear majority.
template <typename Real>
HOST_DEVICE PointSolution<Real> solve_in_pixels(const TriangulationBatch& batch,
                                                const PointViews<Real>& views, Real usable) {
  const TriangulationSettings& settings = batch.settings;
  const bool is_robust = settings.method == TriangulationMethod::robust;
  const double gate_px = is_robust ? settings.gate_px : HUGE_VAL;
  const Real squared_gate = gate_px * gate_px;
  const MaskOf<Real> is_possible = usable >= Real(2.0);
  MaskOf<Real> restarted = no_lanes<Real>(), has_rival = restarted;
  PointSolution<Real> solution{0.0, intersect_rays(views)};
  for (bool is_first = true;; is_first = false) {
    solution.fit = descend(views, solution.point, gate_px, 60 + 2 * batch.camera_count,
                           is_first ? is_possible : restarted, restarted);
    const Real used = count_used(views);
    const Real earlier = solution.status;
    solution.status =
        judge_geometry(views, solution.fit, solution.point, settings.least_ray_sine, is_possible);
    // Among five views or more, some two are likely to agree by chance.
    const MaskOf<Real> is_bad_pair =
        (used == Real(2.0)) &
        ((solution.fit.cost() > squared_gate) | has_rival | (restarted & (usable > Real(4.0))));
    solution.status = status_if((is_bad_pair & solution.is_solved()) | (used < Real(2.0)),
                                PointStatus::conflicting_views, solution.status);
    // Where both attempts fail, the first one, with more views, has the better reason.
    solution.status =
        select(restarted & !solution.is_solved() & (earlier > Real(0.0)), earlier, solution.status);
    if (!is_robust || !is_first) return solution;

    restarted = (usable > Real(2.0)) &
                ((!solution.is_solved()) | (used == Real(2.0)) | (used + used <= usable));
    if (!any(restarted)) return solution;
    Consensus<Real> consensus = find_consensus(views, usable, gate_px, restarted);
    solution.point = select(restarted, consensus.point, solution.point);
    // Two pairs that fit within half the gate of each other cannot be told apart.
    has_rival = restarted & (consensus.runner_up_cost - consensus.cost < Real(0.25) * squared_gate);
  }
}

// Writes each view's status and residual, and returns the used views' sum of squared residuals.
template <typename Real>
HOST_DEVICE Real store_views(const TriangulationBatch& batch, int point,
                             const PointViews<Real>& views, const PixelFit<Real>& fit,
                             const Vec3<Real>& step) {
  double* first_status =
      batch.view_outputs + view_slot(batch.camera_count, point, 0, ViewOutput::status);
  Real sum = 0.0;
  for (const PointView<Real>& view : views) {
    double* status =
        first_status + (view.camera - batch.cameras) * int(ViewOutput::count) * points_per_group;
    const Real x = view.for_pixel().x.residual(step);
    const Real y = view.for_pixel().y.residual(step);
    const Real squared = x * x + y * y;
    sum += select(view.is_used(), squared, Real(0.0));
    const Real unused =
        status_if(view.weight > Real(0.0), ViewStatus::dropped, load_at<Real>(status));
    store_at(status, status_if(view.is_used(), ViewStatus::used, unused));
    store_at(status + int(ViewOutput::squared_residual_px) * points_per_group, squared);
    if (!batch.cross_checks) continue;
    store_at(status + int(ViewOutput::squared_cross_check_px) * points_per_group,
             cross_check(view, fit));
  }
  return sum;
}

// The take's noise, unless the point's own residuals are too large for it (p < 0.001).
template <typename Real>
HOST_DEVICE Real noise_variance(double noise_px, Real cost, Real view_count) {
  const Real redundancy = Real(2.0) * view_count - Real(3.0);
  const Real usual = noise_px * noise_px;
  const Real most_chi_squared = redundancy + Real(4.4) * sqrt(redundancy) + Real(5.7);
  return select(cost > usual * most_chi_squared, cost / redundancy, usual);
}

// `lack` is how far the point is from the least-squares one, which adds to its error.
template <typename Real>
HOST_DEVICE void store_point(const TriangulationBatch& batch, int point,
                             const PointSolution<Real>& solution, const Vec3<Real>& lack, Real used,
                             Real squared_residuals) {
  const PixelFit<Real>& fit = solution.fit;
  const Real variance = noise_variance(batch.settings.noise_px, fit.cost(), used);
  const Real fields[] = {solution.point.x + batch.rig_origin[0],
                         solution.point.y + batch.rig_origin[1],
                         solution.point.z + batch.rig_origin[2],
                         sqrt(variance * fit.covariance.xx + lack.x * lack.x),
                         sqrt(variance * fit.covariance.yy + lack.y * lack.y),
                         sqrt(variance * fit.covariance.zz + lack.z * lack.z),
                         used,
                         sqrt(squared_residuals / used)};
  double* output = batch.point_outputs + point_slot(point, PointOutput::status);
  store_at(output, solution.status);
  RECTO_UNROLL
  for (const Real& field : fields) {
    output += points_per_group;
    store_at(output, select(solution.is_solved(), field, Real(double(NAN))));
  }
}

// Solves the points from `point` on, one for each lane. `room` holds a view for every camera.
template <typename Real>
HOST_DEVICE void triangulate_lanes(const TriangulationBatch& batch, int point, ViewPlace<Real> room,
                                   bool is_dlt) {
  const PointViews<Real> views = load_views(batch, point, room);
  undistort(views);
  const Real usable = count_used(views);
  const MaskOf<Real> is_possible = usable >= Real(2.0);
  PointSolution<Real> solution;
  if (is_dlt) {
    NormalEquations<Real> sums;
    add_dlt_rows(sums, views);
    Vec3<Real> origin{batch.rig_origin[0], batch.rig_origin[1], batch.rig_origin[2]};
    solution.point = solve_dlt(sums, origin, is_possible);
    solution.fit = linearise(views, solution.point);
    solution.status = judge_geometry(views, solution.fit, solution.point,
                                     batch.settings.least_ray_sine, is_possible);
  } else {
    solution = solve_in_pixels(batch, views, usable);
  }
  solution.status = status_if(!is_possible, PointStatus::too_few_views, solution.status);

  // The DLT stays short of the least-squares point, and the others take the last step to it.
  Vec3<Real> step = Real(is_dlt ? 0.0 : 1.0) * solution.fit.step;
  Vec3<Real> lack = Real(is_dlt ? 1.0 : 0.0) * solution.fit.step;
  solution.point = solution.point + step;
  store_point(batch, point, solution, lack, count_used(views),
              store_views(batch, point, views, solution.fit, step));
}

}  // namespace recto
