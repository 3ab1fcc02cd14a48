// Matching one image's histograms to another's, colour by colour.
#pragma once

#include <Eigen/Core>
#include <array>
#include <cstdint>
#include <vector>

#include "kernels/shared/pixels.hpp"

namespace recto {

// Of values from 0 to 1. Bin k is centred on k / 255, so 8-bit values fill the bins evenly.
class Histogram {
 public:
  static constexpr int bins = 256;

  void add(const Eigen::Array3f& colour);
  void add(ImageView image);  // Its opaque pixels.
  void add(const Histogram& other);
  bool empty() const { return total_ == 0; }

  // The share of the values below `value`, and its inverse.
  [[nodiscard]] double share_below(int colour, double value) const;
  [[nodiscard]] double value_at_share(int colour, double share) const;

 private:
  std::array<std::array<std::int64_t, bins>, 3> counts_{};
  std::int64_t total_ = 0;
};

inline constexpr int tone_curve_knots = 257;

// The knots of each colour in turn, evenly from 0 to 1. None at all leave colours as they are.
using ToneCurves = std::vector<float>;

[[nodiscard]] ToneCurves matching_curves(const Histogram& from, const Histogram& to);

[[nodiscard]] Eigen::Array3f apply_curves(const ToneCurves& curves, const Eigen::Array3f& colour);

}  // namespace recto
