#include "host/geometry/lens_terms.hpp"

#include <cmath>

namespace recto {

LensTerms terms_of(LensModel model) {
  if (model == LensModel::projective) return focal_term | aspect_term | centre_terms | skew_term;
  constexpr std::array added{focal_term, k1_term, k2_term, centre_terms, k3_term};
  LensTerms terms;
  for (int i = 0; i < static_cast<int>(model); ++i) terms |= added[i];
  return terms;
}

const char* to_string(LensModel model) {
  constexpr std::array names{"known",        "focal",           "k1",        "k1_k2",
                             "k1_k2_centre", "k1_k2_k3_centre", "projective"};
  return names[static_cast<int>(model)];
}

LensPrior lens_prior(LensTerms solved) {
  std::array<double, lens_term_count> usual{INFINITY, 0.005, 0.05,  0.05,  0.1,
                                            0.04,     0.02,  0.002, 0.002, 0.003};
  // Only a scan or a crop is given a skew, and it may be stretched and have its centre anywhere.
  if ((solved & skew_term).any()) usual[1] = 0.01, usual[2] = usual[3] = 1;
  LensPrior prior;
  for (int term = 0; term < lens_term_count; ++term) {
    if (solved[term]) prior.sigma[term] = usual[term];
  }
  return prior;
}

Lens<double> plain_lens(int width_px, int height_px, double diagonals, bool fisheye) {
  const double focal_px = diagonals * std::hypot(width_px, height_px);
  return {.fx = focal_px,
          .fy = focal_px,
          .cx = (width_px - 1) / 2.0,
          .cy = (height_px - 1) / 2.0,
          .fisheye = fisheye};
}

LensScale::LensScale(int width_px, int height_px)
    : middle_x_px_((width_px - 1) / 2.0),
      middle_y_px_((height_px - 1) / 2.0),
      corner_px_(std::hypot(width_px, height_px) / 2) {}

LensVector LensScale::terms_of(const Lens<double>& lens) const {
  const double r = corner_px_ / lens.fx, r2 = r * r;
  return {std::log(lens.fx),
          lens.fy / lens.fx - 1,
          (lens.cx - middle_x_px_) / corner_px_,
          (lens.cy - middle_y_px_) / corner_px_,
          lens.k1 * r2,
          lens.k2 * r2 * r2,
          lens.k3 * r2 * r2 * r2,
          lens.p1 * r,
          lens.p2 * r,
          lens.skew / lens.fx};
}

Lens<double> LensScale::lens_of(const LensVector& terms, bool fisheye) const {
  const double focal_px = std::exp(terms[0]), r = corner_px_ / focal_px, r2 = r * r;
  return {.fx = focal_px,
          .fy = focal_px * (1 + terms[1]),
          .cx = middle_x_px_ + corner_px_ * terms[2],
          .cy = middle_y_px_ + corner_px_ * terms[3],
          .skew = focal_px * terms[9],
          .k1 = terms[4] / r2,
          .k2 = terms[5] / (r2 * r2),
          .p1 = terms[7] / r,
          .p2 = terms[8] / r,
          .k3 = terms[6] / (r2 * r2 * r2),
          .fisheye = fisheye};
}

Lens<double> LensScale::restricted(const Lens<double>& lens, LensTerms kept) const {
  LensVector terms = terms_of(lens);
  for (int term = 1; term < lens_term_count; ++term) terms[term] *= kept[term];
  return lens_of(terms, lens.fisheye);
}

PixelByLens LensScale::px_by_terms(const Lens<double>& lens, const PhotoPoint& point) const {
  const double u = point.normalised.x(), v = point.normalised.y(), r2 = u * u + v * v;
  // A fisheye's polynomial is in the angle from the axis, in place of its tangent.
  const double shrink = lens.fisheye && r2 > 0 ? std::atan(std::sqrt(r2)) / std::sqrt(r2) : 1;
  const double bent2 = shrink * shrink * r2, zoom = lens.fx / corner_px_, t2 = bent2 * zoom * zoom;
  const auto in_px = [&](double x, double y) {
    return Eigen::Vector2d(lens.fx * x + lens.skew * y, lens.fy * y);
  };
  const Eigen::Vector2d out = in_px(shrink * u, shrink * v);
  const Eigen::Vector2d by_p1 = in_px(2 * u * v, r2 + 2 * v * v);
  const Eigen::Vector2d by_p2 = in_px(r2 + 2 * u * u, 2 * u * v);
  const double down_px = (point.px.y() - lens.cy) * lens.fx / lens.fy;
  // A longer lens also carries a point further into the distortion.
  const double growth = 1 + bent2 * (3 * lens.k1 + bent2 * (5 * lens.k2 + bent2 * 7 * lens.k3));
  const Eigen::Vector2d by_focal = growth * out + 2 * lens.p1 * by_p1 + 2 * lens.p2 * by_p2;
  PixelByLens jacobian;
  for (int axis = 0; axis < 2; ++axis) {
    jacobian.row(axis) << by_focal[axis], axis * down_px, (1 - axis) * corner_px_,
        axis * corner_px_, out[axis] * t2, out[axis] * t2 * t2, out[axis] * t2 * t2 * t2,
        zoom * by_p1[axis], zoom * by_p2[axis], (1 - axis) * down_px;
  }
  return jacobian;
}

}  // namespace recto
