#include "host/radiometry/tone_curves.hpp"

#include <gtest/gtest.h>

#include "tests/support/picture.hpp"

namespace recto::test {
namespace {

Eigen::Array3f developed(float value) {
  return {value * value, std::sqrt(value), 0.2F + value / 2};
}

TEST(ToneCurves, RecoverTheCurveOfEachColour) {
  Histogram from, to;
  for (int i = 0; i <= 10'000; ++i) {
    from.add(Eigen::Array3f::Constant(float(i) / 10'000));
    to.add(developed(float(i) / 10'000));
  }

  const ToneCurves curves = matching_curves(from, to);

  for (const float value : {0.05F, 0.3F, 0.5F, 0.77F, 0.95F}) {
    const Eigen::Array3f matched = apply_curves(curves, Eigen::Array3f::Constant(value));
    EXPECT_LT((matched - developed(value)).abs().maxCoeff(), 0.5 / 255) << value;
  }
}

TEST(ToneCurves, LeaveColoursAloneWithoutAHistogramToMatch) {
  Histogram from;
  const Eigen::Array3f colour(0.1F, 0.5F, 0.9F);
  from.add(colour);

  EXPECT_TRUE((apply_curves(matching_curves(from, {}), colour) == colour).all());
}

TEST(ToneCurves, AHistogramCountsOnlyOpaquePixels) {
  // Of eight columns, one is dark, three are light and four are transparent.
  const Picture grey(8, 3, {2, 2}, [](int x, int, int channel) {
    return channel == 1 ? (x < 4 ? 65535 : 0) : x == 0 ? 51 * 257 : 204 * 257;
  });
  Histogram histogram;

  histogram.add(grey.view());

  EXPECT_DOUBLE_EQ(histogram.share_below(2, 0.5), 0.25);
  EXPECT_NEAR(histogram.value_at_share(2, 0.125), 51 / 255.0, 1e-9);
}

}  // namespace
}  // namespace recto::test
