// Where a texel lies in a photo, whether anything hides it there, and how well it is seen.
#pragma once

#include "kernels/shared/photo_position.hpp"
#include "kernels/shared/texel_batch.hpp"

namespace recto {

template <typename Real>
struct TexelFrame {
  Real position[3], across[3], down[3];
  Real normal[3];  // Of length 1.
  Real area;
};

template <typename Real, typename T>
HOST_DEVICE Real dot_of(const T* a, const Real* b) {
  return a[0] * b[0] + a[1] * b[1] + a[2] * b[2];
}

template <typename Real>
HOST_DEVICE TexelFrame<Real> load_texel(const TexelBatch& batch, int index) {
  TexelFrame<Real> texel;
  const float* first = batch.texels + index;
  RECTO_UNROLL
  for (int i = 0; i < 3; ++i) {
    texel.position[i] = load_at<Real>(first + (TexelPlane::position + i) * batch.count);
    texel.across[i] = load_at<Real>(first + (TexelPlane::across + i) * batch.count);
    texel.down[i] = load_at<Real>(first + (TexelPlane::down + i) * batch.count);
  }
  RECTO_UNROLL
  for (int i = 0; i < 3; ++i) {
    const int j = (i + 1) % 3, k = (i + 2) % 3;
    texel.normal[i] = texel.across[j] * texel.down[k] - texel.across[k] * texel.down[j];
  }
  texel.area = sqrt(dot_of(texel.normal, texel.normal));
  const Real per_area = 1.0F / texel.area;
  RECTO_UNROLL
  for (int i = 0; i < 3; ++i) texel.normal[i] = texel.normal[i] * per_area;
  return texel;
}

// A value at a texel, with its derivatives along the texel's two steps and its normal.
template <typename Real>
struct Linearised {
  Real at, by_u, by_v, by_normal;
};

template <typename Real>
HOST_DEVICE Linearised<Real> apply_row(const float* row, const TexelFrame<Real>& texel) {
  return {dot_of(row, texel.position) + row[3], dot_of(row, texel.across), dot_of(row, texel.down),
          dot_of(row, texel.normal)};
}

template <typename Real>
HOST_DEVICE Linearised<Real> quotient(const Linearised<Real>& above, const Linearised<Real>& w) {
  const Real per_w = 1.0F / w.at;
  const Real at = above.at * per_w;
  return {at, (above.by_u - at * w.by_u) * per_w, (above.by_v - at * w.by_v) * per_w,
          (above.by_normal - at * w.by_normal) * per_w};
}

template <typename Real>
HOST_DEVICE MappedPoint<Real> texel_in_photo(const TexelCamera& camera,
                                             const TexelFrame<Real>& texel) {
  Linearised<Real> w = apply_row(camera.camera_from_local + 8, texel);
  Linearised<Real> u = quotient(apply_row(camera.camera_from_local, texel), w);
  Linearised<Real> v = quotient(apply_row(camera.camera_from_local + 4, texel), w);
  MappedPoint<Real> px = to_pixel(camera.lens, u.at, v.at);
  return {px.x,
          px.y,
          px.x_by_u * u.by_u + px.x_by_v * v.by_u,
          px.x_by_u * u.by_v + px.x_by_v * v.by_v,
          px.y_by_u * u.by_u + px.y_by_v * v.by_u,
          px.y_by_u * u.by_v + px.y_by_v * v.by_v,
          MaskOf<Real>((w.at > Real(0.0F)) & px.valid)};
}

// The texel's own plane in a depth map. Comparing each of the map's pixels with that plane, and not
// with the texel, keeps an oblique wall from hiding itself.
template <typename Real>
struct PlaneInMap {
  Real x, y, nearness, by_x, by_y;
  Real by_lift;  // The nearness that the plane gains by moving one unit towards the camera.
};

// Whether anything lies more than `lift` before the plane at four pixels: (left, top) and those
// `span` to the right and below.
template <typename Real>
HOST_DEVICE MaskOf<Real> is_covered(const DepthTest& depth, const PlaneInMap<Real>& plane,
                                    Real left, Real top, Real span, Real lift) {
  const Rect& window = depth.window;
  Real most_in_front = -1e30F;
  RECTO_UNROLL
  for (int corner = 0; corner < 4; ++corner) {
    const Real x = clamped(corner % 2 == 0 ? left : left + span, Real(float(window.x)),
                           Real(float(window.right() - 1)));
    const Real y = clamped(corner < 2 ? top : top + span, Real(float(window.y)),
                           Real(float(window.bottom() - 1)));
    const Real found = look_up(depth.nearness,
                               (y - float(window.y)) * float(depth.stride) + (x - float(window.x)));
    const Real own = plane.nearness + plane.by_x * (x - plane.x) + plane.by_y * (y - plane.y);
    most_in_front = greater(most_in_front, found - own);
  }
  return most_in_front > plane.by_lift * lift;
}

// A filter, a lens's blur and a camera's error all reach a little past an outline.
inline constexpr float outline_margin_px = 3, widest_outline_margin_px = 32;

template <typename Real>
struct Visibility {
  MaskOf<Real> seen, clear;
};

template <typename Real>
HOST_DEVICE Visibility<Real> test_depth(const DepthTest& depth, const TexelFrame<Real>& texel,
                                        MaskOf<Real> seen) {
  Linearised<Real> w = apply_row(depth.map_from_local + 12, texel);
  Linearised<Real> x = quotient(apply_row(depth.map_from_local, texel), w);
  Linearised<Real> y = quotient(apply_row(depth.map_from_local + 4, texel), w);
  Linearised<Real> near = quotient(apply_row(depth.map_from_local + 8, texel), w);
  const Real per_area = 1.0F / (x.by_u * y.by_v - x.by_v * y.by_u);
  const Real by_x = (near.by_u * y.by_v - near.by_v * y.by_u) * per_area;
  const Real by_y = (near.by_v * x.by_u - near.by_u * x.by_v) * per_area;
  const Real step_px = greater(abs(x.by_u) + abs(x.by_v), abs(y.by_u) + abs(y.by_v));
  // The second test is also false for what is not a number, which must not become an index.
  seen = seen & (w.at > Real(0.0F)) & (abs(x.at) + abs(y.at) + step_px < Real(1e30F)) &
         (near.at >= Real(depth.farthest)) & (near.at <= Real(depth.nearest));
  PlaneInMap<Real> plane{select(seen, x.at, Real(0.0F)),
                         select(seen, y.at, Real(0.0F)),
                         near.at,
                         by_x,
                         by_y,
                         abs(near.by_normal - by_x * x.by_normal - by_y * y.by_normal)};

  // In a corner the adjoining wall rises before the plane by about its distance from the texel.
  const Real pixel = w.at * depth.pixel_per_w, left = floor(plane.x), top = floor(plane.y);
  const Real margin = floor(lesser(outline_margin_px + 1.5F * select(seen, step_px, Real(0.0F)),
                                   Real(widest_outline_margin_px)));
  return {MaskOf<Real>(seen & !is_covered(depth, plane, left, top, Real(1.0F),
                                          depth.tolerance + 3.0F * pixel)),
          MaskOf<Real>(!is_covered(depth, plane, left - margin, top - margin, 2.0F * margin + 1.0F,
                                   depth.tolerance + 3.0F * margin * pixel))};
}

// Photo pixels for each unit of length on the surface, in the best and the worst direction.
template <typename Real>
struct Magnification {
  Real most, least;
  Real side;  // Positive where the photo shows the texel unmirrored.
};

template <typename Real>
HOST_DEVICE Magnification<Real> magnification_of(const MappedPoint<Real>& point,
                                                 const TexelFrame<Real>& texel) {
  // The derivatives along two perpendicular unit vectors, by Gram and Schmidt.
  const Real length = sqrt(dot_of(texel.across, texel.across)), per_length = 1.0F / length;
  const Real lean = dot_of(texel.across, texel.down) * per_length * per_length;
  const Real per_height = length / texel.area;
  MappedPoint<Real> square = point;
  square.x_by_u = point.x_by_u * per_length;
  square.y_by_u = point.y_by_u * per_length;
  square.x_by_v = (point.x_by_v - lean * point.x_by_u) * per_height;
  square.y_by_v = (point.y_by_v - lean * point.y_by_u) * per_height;
  Ellipse<Real> ellipse = ellipse_of(square);
  const Real most = sqrt(ellipse.mean + ellipse.spread);
  const Real side = square.x_by_u * square.y_by_v - square.x_by_v * square.y_by_u;
  return {most, abs(side) / most, side};
}

// Resolution counts up to twice what the texels hold. Foreshortening counts for more than the
// resolution that it costs, since it also turns the model's errors into displacement.
template <typename Real>
HOST_DEVICE Real view_quality(const TexelBatch& batch, const MappedPoint<Real>& point,
                              const Magnification<Real>& scale) {
  const auto width = float(batch.camera.width), height = float(batch.camera.height);
  const Real to_edge = lesser(lesser(point.x, width - point.x), lesser(point.y, height - point.y));
  const Real inwards = lesser(to_edge * (10.0F / lesser(width, height)), Real(1.0F));
  const Real squareness = scale.least / scale.most;
  const Real quality = lesser(scale.most * batch.texel_size, Real(2.0F)) * squareness *
                       sqrt(squareness) * (0.7F + 0.3F * inwards);
  return select(scale.side * batch.camera.handedness > Real(0.0F), quality, -quality);
}

// As many texels from `index` on as `Real` has lanes.
template <typename Real>
HOST_DEVICE void project_texels(const TexelBatch& batch, int index) {
  const auto put = [&](int plane, Real value) {
    store_at(batch.sights + plane * batch.count + index, value);
  };
  TexelFrame<Real> texel = load_texel<Real>(batch, index);
  MappedPoint<Real> point = texel_in_photo(batch.camera, texel);
  Magnification<Real> scale = magnification_of(point, texel);
  const MaskOf<Real> in_view = is_in_photo(point, batch.camera.width, batch.camera.height) &
                               (scale.least > batch.least_squareness * scale.most);
  if (!any(in_view)) return put(SightPlane::quality, Real(0.0F));

  Visibility<Real> visibility{in_view, in_view};
  if (batch.depth.nearness != nullptr) visibility = test_depth(batch.depth, texel, in_view);
  Footprint<Real> footprint = footprint_of(point);
  put(SightPlane::x, point.x);
  put(SightPlane::y, point.y);
  put(SightPlane::width, lesser(footprint.width, Real(batch.widest_filter)));
  put(SightPlane::height, lesser(footprint.height, Real(batch.widest_filter)));
  put(SightPlane::shear, footprint.shear);
  put(SightPlane::quality, select(visibility.seen, view_quality(batch, point, scale), Real(0.0F)));
  put(SightPlane::clear, select(visibility.clear, Real(1.0F), Real(0.0F)));
  put(SightPlane::resolution, 1.0F / scale.least);
}

}  // namespace recto
