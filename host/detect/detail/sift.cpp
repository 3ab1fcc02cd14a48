#include "host/detect/detail/sift.hpp"

#include <numbers>
#include <numeric>
#include <opencv2/features2d.hpp>
#include <opencv2/imgproc.hpp>

#include "host/geometry/consensus.hpp"

namespace recto {
namespace {

// Roots compare histograms better than their entries do (Arandjelovic and Zisserman, 2012).
Descriptor root_descriptor(const std::uint8_t* histograms) {
  Descriptor descriptor{};
  auto* bytes = reinterpret_cast<std::uint8_t*>(descriptor.words);
  const float sum = std::accumulate(histograms, histograms + sizeof descriptor, 1e-3F);
  for (std::size_t i = 0; i < sizeof descriptor; ++i)
    bytes[i] =
        std::uint8_t(std::min(127.0F, descriptor_length * std::sqrt(histograms[i] / sum) + 0.5F));
  return descriptor;
}

}  // namespace

void Features::keep(const std::vector<int>& indices) {
  keypoints = picked(keypoints, indices);
  descriptors = picked(descriptors, indices);
}

ReducedPhoto reduce_photo(const GreyPyramid& photo, int most_pixels) {
  ReducedPhoto reduced;
  if (photo.is_tiny()) return reduced;
  reduced.step_px = std::max(std::sqrt(double(photo[0].total()) / most_pixels), 1.0);
  const int level = std::min(int(std::log2(reduced.step_px)), photo.top_level());
  const double scale = level_step(level) / reduced.step_px;
  reduced.offset_px = (reduced.step_px - level_step(level)) / 2;
  cv::resize(photo[level], reduced.grey, {}, scale, scale, cv::INTER_LINEAR);
  // The detector has an absolute threshold, which a dark photo or a shadow would fall under.
  cv::normalize(reduced.grey, reduced.grey, 0, 255, cv::NORM_MINMAX);
  cv::createCLAHE(3)->apply(reduced.grey, reduced.grey);
  return reduced;
}

Features find_features(const ReducedPhoto& photo, int most_features) {
  Features features{.step_px = photo.step_px};
  if (photo.grey.empty()) return features;
  std::vector<cv::KeyPoint> found;
  cv::Mat histograms;
  cv::SIFT::create(most_features * 3 / 2, 3, 0.04, 10, 1.6, CV_8U)
      ->detectAndCompute(photo.grey, cv::noArray(), found, histograms);
  std::vector<int> order(found.size());
  std::iota(order.begin(), order.end(), 0);
  // Size counts too, or thousands of small bricks would crowd out the few windows.
  std::ranges::sort(order, {}, [&](int index) {
    const cv::KeyPoint& at = found[index];
    return std::tuple(-at.response * at.size, at.pt.x, at.pt.y, at.angle);
  });
  order.resize(std::min<std::size_t>(order.size(), most_features));
  // OpenCV's doubling moves all that it finds by a quarter of a pixel.
  const auto in_photo = [&](float at) {
    return float((at - 0.25) * photo.step_px + photo.offset_px);
  };
  for (const int index : order) {
    const cv::KeyPoint& at = found[index];
    features.keypoints.push_back({in_photo(at.pt.x), in_photo(at.pt.y),
                                  float(at.size * photo.step_px),
                                  at.angle * std::numbers::pi_v<float> / 180});
    features.descriptors.push_back(root_descriptor(histograms.ptr(index)));
  }
  return features;
}

}  // namespace recto
