#include "host/detect/detail/pyramid.hpp"

#include <opencv2/core.hpp>
#include <opencv2/imgproc.hpp>

namespace recto {
namespace {

cv::Mat grey_of(ImageView photo) {
  const PixelFormat format = photo.format;
  const int type = CV_MAKETYPE(format.sample_bytes == 1 ? CV_8U : CV_16U, format.channels);
  const cv::Mat pixels(photo.height, photo.width, type, const_cast<std::uint8_t*>(photo.data),
                       std::size_t(photo.stride));
  cv::Mat grey;
  if (format.channels == 1) {
    grey = pixels;
  } else if (format.colours() == 1) {
    cv::extractChannel(pixels, grey, 0);
  } else {
    cv::cvtColor(pixels, grey, format.has_alpha() ? cv::COLOR_RGBA2GRAY : cv::COLOR_RGB2GRAY);
  }
  if (format.has_alpha()) {
    cv::Mat alpha;
    cv::extractChannel(pixels, alpha, format.channels - 1);
    cv::multiply(grey, alpha, grey, 1.0 / format.max_value());
  }
  if (format.sample_bytes == 1) return grey;
  // Sensors often fill only the low 10 or 12 of the 16 bits.
  cv::Mat narrow;
  grey.convertTo(narrow, CV_8U, 255 / std::max(cv::norm(grey, cv::NORM_INF), 255.0));
  return narrow;
}

}  // namespace

GreyPyramid::GreyPyramid(ImageView photo) : levels_{grey_of(photo)} {
  while (std::min(levels_.back().cols, levels_.back().rows) >= 64) {
    cv::Mat half;
    cv::pyrDown(levels_.back(), half);
    levels_.push_back(half);
  }
}

int GreyPyramid::level_within(int side_px) const {
  int level = 0;
  while (level < top_level() && std::max(levels_[level].cols, levels_[level].rows) > side_px)
    ++level;
  return level;
}

}  // namespace recto
