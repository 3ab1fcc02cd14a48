#include "host/radiometry/tone_curves.hpp"

#include <algorithm>
#include <numeric>

#include "kernels/shared/taps.hpp"

namespace recto {

void Histogram::add(const Eigen::Array3f& colour) {
  for (int c = 0; c < 3; ++c) {
    ++counts_[c][std::lrint(std::clamp(colour[c], 0.0F, 1.0F) * (bins - 1))];
  }
  ++total_;
}

void Histogram::add(ImageView image) {
  with_layout(image.format, [&]<typename Format>(Format) {
    for (int y = 0; y < image.height; ++y) {
      const auto* pixel = reinterpret_cast<const typename Format::Sample*>(image.row(y));
      for (int x = 0; x < image.width; ++x, pixel += Format::channels) {
        if (Format::has_alpha && pixel[Format::channels - 1] < Format::max_value / 2) continue;
        add(Eigen::Array3f(pixel[0], pixel[1 % Format::colours], pixel[2 % Format::colours]) /
            Format::max_value);
      }
    }
  });
}

void Histogram::add(const Histogram& other) {
  for (int c = 0; c < 3; ++c) {
    std::ranges::transform(counts_[c], other.counts_[c], counts_[c].begin(), std::plus());
  }
  total_ += other.total_;
}

double Histogram::share_below(int colour, double value) const {
  const auto& counts = counts_[colour];
  const double place = value * (bins - 1) + 0.5;
  const int bin = int(place);
  return (std::accumulate(counts.begin(), counts.begin() + bin, 0.0) +
          (place - bin) * double(counts[bin])) /
         double(total_);
}

double Histogram::value_at_share(int colour, double share) const {
  double wanted = std::min(share, 1 - 1e-12) * double(total_);
  int bin = 0;
  while (wanted >= double(counts_[colour][bin])) wanted -= double(counts_[colour][bin++]);
  return std::clamp((bin - 0.5 + wanted / double(counts_[colour][bin])) / (bins - 1), 0.0, 1.0);
}

ToneCurves matching_curves(const Histogram& from, const Histogram& to) {
  ToneCurves curves;
  for (int c = 0; c < 3 && !from.empty() && !to.empty(); ++c) {
    for (int knot = 0; knot < tone_curve_knots; ++knot) {
      const double share = from.share_below(c, knot / (tone_curve_knots - 1.0));
      curves.push_back(float(to.value_at_share(c, share)));
    }
  }
  return curves;
}

Eigen::Array3f apply_curves(const ToneCurves& curves, const Eigen::Array3f& colour) {
  Eigen::Array3f result = colour;
  for (int c = 0; c < 3 && !curves.empty(); ++c) {
    const float place = std::clamp(colour[c], 0.0F, 1.0F) * (tone_curve_knots - 1);
    const int knot = std::min(int(place), tone_curve_knots - 2);
    const float* below = &curves[c * tone_curve_knots + knot];
    result[c] = below[0] + (below[1] - below[0]) * (place - float(knot));
  }
  return result;
}

}  // namespace recto
