// The terms of a lens that an adjustment can solve, and what is expected of them beforehand.
#pragma once

#include <Eigen/Core>
#include <array>
#include <bitset>

#include "host/geometry/camera.hpp"

namespace recto {

// In this order: the logarithm of fx, fy / fx - 1, cx, cy, k1, k2, k3, p1, p2 and skew / fx. The
// centre counts from the image's middle. It and the distortion are measured in half diagonals, so
// they mean the same at any focal length: k1 = -0.1 draws the corners in by a tenth.
inline constexpr int lens_term_count = 10;
using LensVector = Eigen::Vector<double, lens_term_count>;
using LensCovariance = Eigen::Matrix<double, lens_term_count, lens_term_count>;
using PixelByLens = Eigen::Matrix<double, 2, lens_term_count>;
using LensTerms = std::bitset<lens_term_count>;

inline constexpr LensTerms focal_term = 0b1, aspect_term = 0b10, centre_terms = 0b1100;
inline constexpr LensTerms k1_term = 0b1'0000, k2_term = 0b10'0000, k3_term = 0b100'0000;
inline constexpr LensTerms tangential_terms = 0b1'1000'0000, skew_term = 0b10'0000'0000;

// Terms that are solved or held together.
struct LensTermGroup {
  const char* name;
  LensTerms terms;
};

// From the most needed to the least.
inline constexpr std::array<LensTermGroup, 7> lens_term_groups{{{"focal", focal_term},
                                                                {"k1", k1_term},
                                                                {"centre", centre_terms},
                                                                {"k2", k2_term},
                                                                {"aspect", aspect_term},
                                                                {"tangential", tangential_terms},
                                                                {"k3", k3_term}}};

// The sets of terms that the marks of photos are tried with. Each has those of the one before, but
// a plane reveals no focal length, so a homography holds that.
enum class LensModel {
  none,
  focal,
  k1,
  k1_k2,
  k1_k2_centre,
  k1_k2_k3_centre,
  projective,  // The DLT's own five, without distortion: for a cropped, scanned or shifted photo.
};
[[nodiscard]] LensTerms terms_of(LensModel model);
[[nodiscard]] const char* to_string(LensModel model);

// Solved terms are drawn gently towards those of ordinary lenses, which keeps the ones that the
// observations leave open from running wild. A sigma of 0 holds a term, and infinity frees it.
struct LensPrior {
  LensVector mean = LensVector::Zero(), sigma = LensVector::Zero();
};
[[nodiscard]] LensPrior lens_prior(LensTerms solved);

// Centred and free of distortion, with a focal length of so many image diagonals.
[[nodiscard]] Lens<double> plain_lens(int width_px, int height_px, double diagonals,
                                      bool fisheye = false);

// A plane does not reveal the focal length, so its lenses have a radius of 1 in the corners.
[[nodiscard]] inline Lens<double> nominal_lens(int width_px, int height_px) {
  return plain_lens(width_px, height_px, 0.5);
}

// Converts between a lens and its terms, for images of one size.
class LensScale {
 public:
  LensScale(int width_px, int height_px);

  [[nodiscard]] LensVector terms_of(const Lens<double>& lens) const;
  // It has no fold limit, and is never rational.
  [[nodiscard]] Lens<double> lens_of(const LensVector& terms, bool fisheye) const;
  // With the focal length and those terms alone.
  [[nodiscard]] Lens<double> restricted(const Lens<double>& lens, LensTerms kept) const;
  [[nodiscard]] PixelByLens px_by_terms(const Lens<double>& lens, const PhotoPoint& point) const;

 private:
  double middle_x_px_, middle_y_px_, corner_px_;
};

}  // namespace recto
