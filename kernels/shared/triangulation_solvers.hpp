// The ways from a point's views to its position. docs/motion-capture.md describes them.
#pragma once

#include "kernels/shared/triangulation_views.hpp"

namespace recto {

template <typename Real>
HOST_DEVICE void add_dlt_rows(NormalEquations<Real>& sums, const PointViews<Real>& views) {
  for (const PointView<Real>& view : views) {
    ray_planes(*view.camera, view.u, view.v).add_to(sums, view.used_weight);
  }
}

// The last right singular vector of the DLT's matrix B in the world's frame, relative to `origin`.
//
// It minimises |B (X, 1)|^2 / (1 + |X|^2). With the normal equations A x = b of the rig's own
// frame, the minimum has (A - q I) x = b + q origin, where q is that quotient. So only small
// numbers are ever squared, and iterating on q converges quadratically (Dinkelbach, 1967).
template <typename Real>
HOST_DEVICE Vec3<Real> solve_dlt(const NormalEquations<Real>& sums, const Vec3<Real>& origin,
                                 MaskOf<Real> active) {
  Vec3<Real> point{0.0, 0.0, 0.0};
  Real shift = 0.0, too_low = 0.0, too_high = HUGE_VAL;
  for (int round = 0; round < 60 && any(active); ++round) {
    Symmetric3<Real> shifted = sums.matrix;
    shifted.xx -= shift, shifted.yy -= shift, shifted.zz -= shift;
    Symmetric3<Real> inverse = shifted.inverse();
    point = select(active, inverse.times(sums.right_side + shift * origin), point);
    Vec3<Real> in_world = point + origin;
    const Real cost = sums.cost_at_zero + dot(point, sums.matrix.times(point)) -
                      Real(2.0) * dot(point, sums.right_side);
    const Real quotient = cost / (Real(1.0) + dot(in_world, in_world));

    // A shift past A's least eigenvalue would lead to another singular vector: bisect instead.
    const MaskOf<Real> is_below = shifted.is_positive_definite();
    const MaskOf<Real> is_moving = abs(quotient - shift) * inverse.trace() > Real(1e-11);
    active = active & ((is_below & is_moving) | ((!is_below) & (shift > Real(0.0))));
    too_high = select(is_below, too_high, shift);
    too_low = select(is_below & (quotient > shift), shift, too_low);
    shift = select(is_below & (quotient < too_high), quotient, Real(0.5) * (too_low + too_high));
  }
  return point;
}

// The point nearest to the used rays, as a start for least squares in pixels.
template <typename Real>
HOST_DEVICE Vec3<Real> intersect_rays(const PointViews<Real>& views) {
  NormalEquations<Real> sums;
  for (const PointView<Real>& view : views) add_ray(sums, view, view.used_weight);
  return sums.solve();
}

// One Gauss-Newton step on the pixel error, from the point where the views were linearised.
template <typename Real>
struct PixelFit {
  NormalEquations<Real> sums;
  Symmetric3<Real> covariance;  // For a noise of one pixel.
  Vec3<Real> step;

  HOST_DEVICE void solve() {
    covariance = sums.matrix.inverse();
    step = covariance.times(sums.right_side);
  }
  HOST_DEVICE Real gain() const { return dot(step, sums.right_side); }
  HOST_DEVICE Real cost() const { return sums.cost_at_zero - gain(); }  // After the step.
};

template <typename Real>
HOST_DEVICE PixelFit<Real> linearise(const PointViews<Real>& views, const Vec3<Real>& point) {
  NormalEquations<Real> sums;
  for (const PointView<Real>& view : views) view.keep(project(*view.camera, point));
  for (const PointView<Real>& view : views) view.keep(pixel_equations(view, view.projected()));
  for (const PointView<Real>& view : views) view.for_pixel().add_to(sums, view.used_weight);
  Symmetric3<Real> covariance = sums.matrix.inverse();
  return {sums, covariance, covariance.times(sums.right_side)};
}

// By how much the fit's cost is higher with this view than without it, whether it is used or not.
// 0 where the other views do not fix the point.
template <typename Real>
HOST_DEVICE Real cross_check(const PointView<Real>& view, const PixelFit<Real>& fit) {
  EquationPair<Real> equations = view.for_pixel();
  const Real sign = select(view.is_used(), -view.weight, view.weight);
  Vec3<Real> spread_x = fit.covariance.times(equations.x.gradient);
  Vec3<Real> spread_y = fit.covariance.times(equations.y.gradient);
  const Real xx = Real(1.0) + sign * dot(equations.x.gradient, spread_x);
  const Real xy = sign * dot(equations.x.gradient, spread_y);
  const Real yy = Real(1.0) + sign * dot(equations.y.gradient, spread_y);
  const Real x = equations.x.residual(fit.step);
  const Real y = equations.y.residual(fit.step);
  const Real area = xx * yy - xy * xy;
  const Real squared = view.weight * (yy * x * x - Real(2.0) * xy * x * y + xx * y * y) / area;
  return select(area > Real(1e-7), squared, Real(0.0));
}

// Drops or takes back the one view that most lowers the cost, where a dropped view costs the
// squared gate. Returns the lanes that changed, and updates their fit.
template <typename Real>
HOST_DEVICE MaskOf<Real> toggle_one_view(const PointViews<Real>& views, PixelFit<Real>& fit,
                                         Real squared_gate, MaskOf<Real> active) {
  const MaskOf<Real> can_drop = count_used(views) > Real(2.0);
  // After a long step the linear model is itself off, and only a larger residual means anything.
  const Real least_gain = Real(0.01) * fit.gain();
  Real best_gain = least_gain, best = -1.0, index = 0.0;
  for (const PointView<Real>& view : views) {
    const Real excess = cross_check(view, fit) - squared_gate;
    const Real gain = select(view.is_used(), excess, -excess);
    const MaskOf<Real> is_better =
        active & view.is_usable() & (can_drop | !view.is_used()) & (gain > best_gain);
    best_gain = select(is_better, gain, best_gain);
    best = select(is_better, index, best);
    index += 1.0;
  }
  const MaskOf<Real> changed = best >= Real(0.0);
  if (!any(changed)) return changed;

  index = 0.0;
  for (const PointView<Real>& view : views) {
    const Real toggled = select(index == best, view.weight - view.used_weight, view.used_weight);
    view.for_pixel().add_to(fit.sums, toggled - view.used_weight);
    view.used_weight = toggled;
    index += 1.0;
  }
  fit.solve();
  return changed;
}

// Least pixel error from `point`, which ends one last step (the fit's) short of the minimum. With a
// finite gate the used views change on the way. Lanes that do not converge end with NaN.
template <typename Real>
HOST_DEVICE PixelFit<Real> descend(const PointViews<Real>& views, Vec3<Real>& point, double gate_px,
                                   int most_rounds, MaskOf<Real> active, MaskOf<Real> has_dropped) {
  const Real squared_gate = gate_px * gate_px;
  Vec3<Real> last_point = point;
  Real last_cost = HUGE_VAL;
  for (int round = 0;; ++round) {
    PixelFit<Real> fit = linearise(views, point);
    const Real cost = fit.sums.cost_at_zero;
    const MaskOf<Real> is_moving = fit.gain() > Real(1e-4) * cost + Real(1e-12);
    const MaskOf<Real> overshot = is_moving & (cost > last_cost);
    // No view's cross-check exceeds the whole cost.
    const MaskOf<Real> may_toggle =
        active & !overshot & (has_dropped | (fit.cost() > squared_gate));
    const MaskOf<Real> toggled =
        any(may_toggle) ? toggle_one_view(views, fit, squared_gate, may_toggle) : may_toggle;
    has_dropped = has_dropped | toggled;
    active = active & (is_moving | toggled);
    if (!any(active)) return fit;

    Vec3<Real> next = select(overshot, Real(0.5) * (point + last_point), point + fit.step);
    last_point = select(overshot, last_point, point);
    last_cost = select(toggled, Real(HUGE_VAL), lesser(cost, last_cost));
    point = select(active, next, point);
    if (round == most_rounds) point.x = select(active, Real(double(NAN)), point.x);
  }
}

template <typename Real>
HOST_DEVICE Real weighted_squared_residual(const PointView<Real>& view, const Vec3<Real>& point) {
  EquationPair<Real> at = pixel_equations(view, project(*view.camera, point));
  return view.weight * (at.x.value * at.x.value + at.y.value * at.y.value);
}

template <typename Real>
struct Consensus {
  Vec3<Real> point;
  Real cost, runner_up_cost;

  // Counts each usable view's residual up to the gate (MSAC; Torr and Zisserman, 2000).
  HOST_DEVICE void consider(const PointViews<Real>& views, const Vec3<Real>& candidate,
                            Real squared_gate, MaskOf<Real> active) {
    Real total = select(active, Real(0.0), Real(HUGE_VAL));
    for (const PointView<Real>& view : views) {
      const Real residual = weighted_squared_residual(view, candidate);
      total += select(view.is_usable(), select(residual < squared_gate, residual, squared_gate),
                      Real(0.0));
    }
    point = select(total < cost, candidate, point);
    runner_up_cost = lesser(runner_up_cost, greater(total, cost));
    cost = lesser(total, cost);
  }
};

// For points where wrong views may mask each other: tries the intersection of every pair of views
// (past twelve views, an even share of the pairs), and uses those that agree with the best.
template <typename Real>
HOST_DEVICE Consensus<Real> find_consensus(const PointViews<Real>& views, Real usable_count,
                                           double gate_px, MaskOf<Real> active) {
  const Real squared_gate = gate_px * gate_px;
  const Real most_partners = Real(12.0 * 11.0) / usable_count;
  Consensus<Real> best{{0.0, 0.0, 0.0}, HUGE_VAL, HUGE_VAL};
  for (ViewPlace<Real> place = views.begin(); place != views.end();) {
    const PointView<Real> one = *place;
    Real partners = 0.0;
    for (const PointView<Real>& other : PointViews<Real>{++place, views.end()}) {
      const MaskOf<Real> is_pair =
          active & one.is_usable() & other.is_usable() & (partners < most_partners);
      if (!any(is_pair)) continue;
      partners += one_if<Real>(is_pair);
      NormalEquations<Real> sums;
      add_ray(sums, one, one.weight);
      add_ray(sums, other, other.weight);
      best.consider(views, sums.solve(), squared_gate, is_pair);
    }
  }
  for (const PointView<Real>& view : views) {
    const MaskOf<Real> agrees =
        view.is_usable() & (weighted_squared_residual(view, best.point) < squared_gate);
    view.used_weight = select(active, select(agrees, view.weight, Real(0.0)), view.used_weight);
  }
  return best;
}

}  // namespace recto
