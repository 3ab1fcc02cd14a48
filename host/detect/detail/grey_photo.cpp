#include "host/detect/grey_photo.hpp"

#include <Eigen/LU>
#include <cmath>

#include "host/detect/detail/sift.hpp"
#include "host/geometry/linear_algebra.hpp"

namespace recto {
namespace {

constexpr int window_radius = TiePatch::side / 2 - 1, window_side = 2 * window_radius + 1;
constexpr int window_pixels = window_side * window_side;
using Window = Eigen::Vector<float, (window_pixels + 3) / 4 * 4>;

// The roots of weights that fall off towards the rim, where relief and other surfaces begin.
const Window& window_weights() {
  static const Window weights = [] {
    Window made = Window::Zero();
    for (int i = 0; i < window_pixels; ++i) {
      const int x = i % window_side - window_radius, y = i / window_side - window_radius;
      made[i] = std::exp(-float(x * x + y * y) / (1.4F * window_radius * window_radius));
    }
    return Window(made.normalized());
  }();
  return weights;
}

// Weighted, and without its mean.
Window levelled(const Window& values) {
  const Window& weights = window_weights();
  const Window weighted = values.cwiseProduct(weights);
  return weighted - weights * weights.dot(weighted);
}

// A patch, and how it changes with a shift and the four entries of an affine map, apart from all
// that a change of brightness or contrast could do.
struct AffinePatch {
  Window pixels = Window::Zero();
  std::array<Window, 6> slopes;

  explicit AffinePatch(const TiePatch& patch) {
    slopes.fill(Window::Zero());
    for (int i = 0; i < window_pixels; ++i) {
      const int x = i % window_side, y = i / window_side;
      const std::uint8_t* at = &patch.pixels[(y + 1) * TiePatch::side + x + 1];
      const float by_x = 0.5F * float(at[1] - at[-1]);
      const float by_y = 0.5F * float(at[TiePatch::side] - at[-TiePatch::side]);
      const auto u = float(x - window_radius), v = float(y - window_radius);
      pixels[i] = *at;
      slopes[0][i] = by_x, slopes[2][i] = by_x * u, slopes[4][i] = by_x * v;
      slopes[1][i] = by_y, slopes[3][i] = by_y * u, slopes[5][i] = by_y * v;
    }
    pixels = levelled(pixels);
    const float contrast = std::max(pixels.norm(), 1e-3F);
    pixels /= contrast;
    for (Window& slope : slopes) {
      slope = levelled(slope) / contrast;
      slope -= pixels * pixels.dot(slope);
    }
  }
};

std::optional<Window> sample_window(const cv::Mat& grey, const Eigen::Vector2d& centre,
                                    const Eigen::Matrix2d& axes) {
  const Eigen::Vector2d reach = axes.cwiseAbs().rowwise().sum() * (window_radius + 0.01);
  if (!holds(grey, centre - reach) || !holds(grey, centre + reach)) return std::nullopt;
  Window values = Window::Zero();
  for (int y = 0; y < window_side; ++y) {
    Eigen::Vector2d at = centre + axes * Eigen::Vector2d(-window_radius, y - window_radius);
    for (int x = 0; x < window_side; ++x, at += axes.col(0))
      values[y * window_side + x] = interpolate(grey, at);
  }
  return levelled(values);
}

}  // namespace

GreyPhoto::GreyPhoto(ImageView pixels) : pyramid_(std::make_unique<GreyPyramid>(pixels)) {}
GreyPhoto::~GreyPhoto() = default;

Features GreyPhoto::features(int most_pixels, int most_features) const {
  return find_features(reduce_photo(*pyramid_, most_pixels), most_features);
}

TiePatch GreyPhoto::patch_at(const Keypoint& keypoint) const {
  constexpr double largest_size = 12;  // That a patch holds, in its own pixels.
  const int level = std::clamp<double>(std::ceil(std::log2(keypoint.size_px / largest_size)), 0,
                                       pyramid_->top_level());
  const cv::Mat& grey = (*pyramid_)[level];
  const Eigen::Vector2d centre = (keypoint.px() / level_step(level)).array().round();
  const cv::Rect area(int(centre.x()) - TiePatch::side / 2, int(centre.y()) - TiePatch::side / 2,
                      TiePatch::side, TiePatch::side);
  TiePatch patch{centre * level_step(level)};
  if ((area & cv::Rect({}, grey.size())) != area) return patch;
  patch.step_px = 1 << level;
  grey(area).copyTo(cv::Mat(area.size(), CV_8U, patch.pixels.data()));
  return patch;
}

// Inverse compositional steps (Baker and Matthews, 2004), with a prior on the affine map.
std::optional<MatchedPatch> GreyPhoto::find(const TiePatch& patch, const Eigen::Vector2d& px,
                                            const Eigen::Matrix2d& px_by_patch_px) const {
  constexpr double affine_weight = 0.1, most_shift = 3, independent_pixels = 25;
  const double step_px = patch.step_px * std::sqrt(px_by_patch_px.determinant());
  if (!(step_px > 0.3)) return std::nullopt;
  const int level = std::clamp<double>(std::round(std::log2(step_px)), 0, pyramid_->top_level());
  const Eigen::Matrix2d given_axes = px_by_patch_px * patch.step_px / level_step(level);

  const AffinePatch known(patch);
  Eigen::Matrix<double, 6, 6> cofactor;
  for (int i = 0; i < 6; ++i) {
    for (int j = 0; j <= i; ++j) cofactor(i, j) = known.slopes[i].dot(known.slopes[j]);
  }
  cofactor.diagonal().tail<4>().array() += affine_weight;
  if (!invert_in_place(cofactor)) return std::nullopt;

  Eigen::Vector2d shift = Eigen::Vector2d::Zero();
  Eigen::Matrix2d shape = Eigen::Matrix2d::Identity();
  for (int iteration = 0; iteration < 15 && shift.norm() < most_shift; ++iteration) {
    const std::optional<Window> seen = sample_window(
        (*pyramid_)[level], px / level_step(level) + given_axes * shift, given_axes * shape);
    const float gain = seen ? seen->dot(known.pixels) : 0;
    if (!seen || gain <= 0) break;
    Eigen::Vector<double, 6> pull;
    for (int i = 0; i < 6; ++i) pull[i] = seen->dot(known.slopes[i]) / gain;
    pull.tail<4>() +=
        affine_weight * Eigen::Vector4d(shape(0) - 1, shape(1), shape(2), shape(3) - 1);
    // Central differences understate a sharp patch's slope, and a full step would overshoot.
    const Eigen::Vector<double, 6> step = 0.9 * cofactor.lazyProduct(pull);
    shape *= (Eigen::Matrix2d::Identity() + Eigen::Matrix2d::Map(&step[2])).inverse();
    shift -= shape * step.head<2>();
    if (step.head<2>().norm() > 0.01 || step.tail<4>().norm() > 0.01) continue;
    const double correlation = std::min(gain / seen->norm(), 0.999F);
    const double variance = (1 / (correlation * correlation) - 1) / independent_pixels;
    return MatchedPatch{px + level_step(level) * (given_axes * shift), correlation,
                        step_px * std::sqrt(variance * (cofactor(0, 0) + cofactor(1, 1)) / 2)};
  }
  return std::nullopt;
}

std::uint64_t GreyPhoto::working_bytes(int width, int height, int feature_pixels) {
  // Grey and alpha at 16 bits while the pyramid is made, and then SIFT's own pyramids.
  const std::uint64_t pixels = std::uint64_t(width) * height;
  return 4 * pixels + sift_bytes_a_pixel * std::min<std::uint64_t>(pixels, feature_pixels) +
         (16 << 20);
}

}  // namespace recto
