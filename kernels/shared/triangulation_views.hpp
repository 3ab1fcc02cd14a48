// One point's views, and the equations that each of them gives.
//
// With a SIMD `Real` a list holds the cameras that saw any lane's point. A lane's result never
// depends on its neighbours: views that it lacks add exact zeros. Long chains of arithmetic are cut
// into several loops over the views, so that a processor can overlap one view with the next.
#pragma once

#include "kernels/shared/normal_equations.hpp"
#include "kernels/shared/triangulation_batch.hpp"

namespace recto {

// The residual that stands for a point which a camera cannot see at all.
inline constexpr double out_of_sight_px = 1e6;

template <typename Real>
struct EquationPair {
  LinearEquation<Real> x, y;

  HOST_DEVICE void add_to(NormalEquations<Real>& sums, Real weight) const {
    sums.add(x, weight);
    sums.add(y, weight);
  }
};

// A point in a camera's normalised coordinates. All are 0 for a point that is not in front.
template <typename Real>
struct Projected {
  Real u, v, per_depth;
};

// A handle to one view's cells. They lie `stride` apart, so that on a GPU the same cell of a warp's
// 32 points is one run of memory.
template <typename Real>
struct PointView {
  static constexpr int cell_count = 18;

  Real* cells;
  int stride;
  const RigCamera* camera;
  Real &x_px = cell(0), &y_px = cell(1);
  Real &u = cell(2), &v = cell(3);  // Undistorted and normalised.
  Real& weight = cell(4);           // 0 if absent, or if it could not be undistorted.
  Real& used_weight = cell(5);      // The same, or 0 while the view is dropped.
  Real& last_step = cell(6);        // Of the undistortion.

  HOST_DEVICE Real& cell(int index) const { return cells[index * stride]; }

  // The latest estimate.
  HOST_DEVICE Projected<Real> projected() const { return {cell(7), cell(8), cell(9)}; }
  HOST_DEVICE void keep(const Projected<Real>& at) const {
    cell(7) = at.u, cell(8) = at.v, cell(9) = at.per_depth;
  }

  // The step from there that meets this view's pixel.
  HOST_DEVICE EquationPair<Real> for_pixel() const {
    return {{{cell(10), cell(11), cell(12)}, cell(13)}, {{cell(14), cell(15), cell(16)}, cell(17)}};
  }
  HOST_DEVICE void keep(const EquationPair<Real>& pair) const {
    cell(10) = pair.x.gradient.x, cell(11) = pair.x.gradient.y, cell(12) = pair.x.gradient.z;
    cell(14) = pair.y.gradient.x, cell(15) = pair.y.gradient.y, cell(16) = pair.y.gradient.z;
    cell(13) = pair.x.value, cell(17) = pair.y.value;
  }

  HOST_DEVICE MaskOf<Real> is_used() const { return used_weight > Real(0.0); }
  HOST_DEVICE MaskOf<Real> is_usable() const {
    return weight > Real(camera->left_out ? HUGE_VAL : 0.0);
  }
};

// Also the room for a list, and a place in it.
template <typename Real>
struct ViewPlace {
  Real* cells;
  const RigCamera** camera;
  int stride = 1;

  HOST_DEVICE PointView<Real> operator*() const { return {cells, stride, *camera}; }
  HOST_DEVICE ViewPlace& operator++() {
    cells += PointView<Real>::cell_count * stride, camera += stride;
    return *this;
  }
  HOST_DEVICE bool operator!=(const ViewPlace& other) const { return camera != other.camera; }
};

template <typename Real>
struct PointViews {
  ViewPlace<Real> first, past_last;

  HOST_DEVICE ViewPlace<Real> begin() const { return first; }
  HOST_DEVICE ViewPlace<Real> end() const { return past_last; }
};

template <typename Real>
HOST_DEVICE Real one_if(MaskOf<Real> condition) {
  return select(condition, Real(1.0), Real(0.0));
}

template <typename Real>
HOST_DEVICE MaskOf<Real> no_lanes() {
  return Real(1.0) < Real(0.0);
}

template <typename Real>
HOST_DEVICE Real count_used(const PointViews<Real>& views) {
  Real count = 0.0;
  for (const PointView<Real>& view : views) count += one_if<Real>(view.is_used());
  return count;
}

// The rows u P3 - P1 and v P3 - P2 of the DLT: two planes that meet in the ray through (u, v).
template <typename Real>
HOST_DEVICE EquationPair<Real> ray_planes(const RigCamera& camera, Real u, Real v) {
  const double* p = camera.camera_from_rig;
  return {{{u * p[8] - p[0], u * p[9] - p[1], u * p[10] - p[2]}, p[3] - u * p[11]},
          {{v * p[8] - p[4], v * p[9] - p[5], v * p[10] - p[6]}, p[7] - v * p[11]}};
}

// Weighted so that a residual is in pixels times depth.
template <typename Real>
HOST_DEVICE void add_ray(NormalEquations<Real>& sums, const PointView<Real>& view, Real weight) {
  const double scale = view.camera->equation_scale;
  ray_planes(*view.camera, view.u, view.v).add_to(sums, weight * (scale * scale));
}

template <typename Real>
HOST_DEVICE Vec3<Real> in_camera(const RigCamera& camera, const Vec3<Real>& point) {
  const double* p = camera.camera_from_rig;
  return {p[3] + point.x * p[0] + point.y * p[1] + point.z * p[2],
          p[7] + point.x * p[4] + point.y * p[5] + point.z * p[6],
          p[11] + point.x * p[8] + point.y * p[9] + point.z * p[10]};
}

template <typename Real>
HOST_DEVICE Projected<Real> project(const RigCamera& camera, const Vec3<Real>& point) {
  Vec3<Real> seen = in_camera(camera, point);
  const Real per_depth = select(seen.z > Real(camera.least_depth), Real(1.0) / seen.z, Real(0.0));
  return {seen.x * per_depth, seen.y * per_depth, per_depth};
}

// The view's residual at a point in distorted pixels, and how a step of the point would reduce it.
template <typename Real>
HOST_DEVICE EquationPair<Real> pixel_equations(const PointView<Real>& view,
                                               const Projected<Real>& at) {
  const RigCamera& camera = *view.camera;
  const Lens<double>& lens = camera.lens;
  const MaskOf<Real> in_front = at.per_depth > Real(0.0);
  if (!camera.distorts) {
    EquationPair<Real> planes = ray_planes(camera, at.u, at.v);
    const Real scale = -at.per_depth;
    const Real x_px = lens.cx + lens.fx * at.u + lens.skew * at.v;
    return {{(scale * lens.fx) * planes.x.gradient + (scale * lens.skew) * planes.y.gradient,
             select(in_front, view.x_px - x_px, Real(out_of_sight_px))},
            {(scale * lens.fy) * planes.y.gradient, view.y_px - (lens.cy + lens.fy * at.v)}};
  }
  MappedPoint<Real> pixel = to_pixel(lens, at.u, at.v);
  const MaskOf<Real> in_sight = in_front & pixel.valid;
  const Real scale = select(in_sight, -at.per_depth, Real(0.0));
  EquationPair<Real> planes = ray_planes(camera, at.u, at.v);
  return {{(scale * pixel.x_by_u) * planes.x.gradient + (scale * pixel.x_by_v) * planes.y.gradient,
           select(in_sight, view.x_px - pixel.x, Real(out_of_sight_px))},
          {(scale * pixel.y_by_u) * planes.x.gradient + (scale * pixel.y_by_v) * planes.y.gradient,
           select(in_sight, view.y_px - pixel.y, Real(0.0))}};
}

// From the rays of a perfect lens to the true ones. A few plain Newton steps settle nearly every
// view, and the rest get from_pixel()'s safeguards. A view that has no ray loses its weight.
template <typename Real>
HOST_DEVICE void undistort(const PointViews<Real>& views) {
  const Real settled_step = 3e-6;  // The error that it leaves is about its square.
  MaskOf<Real> is_moving = !no_lanes<Real>();
  for (int round = 0; round < 4 && any(is_moving); ++round) {
    is_moving = no_lanes<Real>();
    for (const PointView<Real>& view : views) {
      const MaskOf<Real> moves = view.last_step > settled_step;
      if (!any(moves)) continue;
      MappedPoint<Real> at = to_pixel(view.camera->lens, view.u, view.v);
      const Real residual_x = view.x_px - at.x, residual_y = view.y_px - at.y;
      const Real per_area = Real(1.0) / (at.x_by_u * at.y_by_v - at.x_by_v * at.y_by_u);
      const Real du =
          select(moves, (at.y_by_v * residual_x - at.x_by_v * residual_y) * per_area, Real(0.0));
      const Real dv =
          select(moves, (at.x_by_u * residual_y - at.y_by_u * residual_x) * per_area, Real(0.0));
      view.u += du, view.v += dv;
      view.last_step = abs(du) + abs(dv);
      is_moving = is_moving | (view.last_step > settled_step);
    }
  }
  for (const PointView<Real>& view : views) {
    const Lens<double>& lens = view.camera->lens;
    const MaskOf<Real> is_settled =
        (view.last_step <= settled_step) & (view.u * view.u + view.v * view.v <= lens.max_r2);
    if (all(is_settled)) continue;
    Undistorted<Real> ray = from_pixel(lens, view.x_px, view.y_px);
    const auto keep = one_if<Real>(is_settled | ray.converged);
    view.u = select(is_settled, view.u, select(ray.converged, ray.u, Real(0.0)));
    view.v = select(is_settled, view.v, select(ray.converged, ray.v, Real(0.0)));
    view.x_px *= keep, view.y_px *= keep, view.weight *= keep, view.used_weight *= keep;
  }
}

template <typename Real>
HOST_DEVICE void add_directions(Symmetric3<Real>& scatter, const PointViews<Real>& views) {
  for (const PointView<Real>& view : views) {
    EquationPair<Real> planes = ray_planes(*view.camera, view.u, view.v);
    Vec3<Real> ray = cross(planes.x.gradient, planes.y.gradient);
    scatter.add_product(select(view.is_used(), Real(1.0) / dot(ray, ray), Real(0.0)) * ray, ray);
  }
}

}  // namespace recto
