#include "pipeline/photos/photo_camera.hpp"

#include <fmt/core.h>

#include <cmath>

namespace recto {

std::string describe_camera(const PhotoInfo& info) {
  const Capture& capture = info.capture;
  std::string text = capture.model;
  if (!capture.model.starts_with(capture.make)) text = capture.make + " " + text;
  if (text.empty()) text = "a camera";
  if (!capture.lens_model.empty()) text += " with " + capture.lens_model;
  const double focal_mm =
      capture.focal_length_mm > 0 ? capture.focal_length_mm : capture.focal_length_35mm;
  if (focal_mm > 0) text += fmt::format(" at {:g} mm", focal_mm);
  if (capture.digital_zoom > 1) text += fmt::format(" zoomed {:g} times", capture.digital_zoom);
  return fmt::format("{}, {} x {} pixels", text, info.width, info.height);
}

std::string camera_key(const PhotoInfo& info) {
  return describe_camera(info) + '\n' + info.capture.serial_number;
}

std::optional<double> nominal_focal_px(const PhotoInfo& info) {
  if (info.capture.focal_length_35mm <= 0) return std::nullopt;
  return info.capture.focal_length_35mm * std::hypot(info.width, info.height) / std::hypot(36, 24);
}

}  // namespace recto
