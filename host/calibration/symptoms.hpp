// What the errors and the warnings of a calibration both look at, and the words that they share.
#pragma once

#include <functional>
#include <string>

#include "host/calibration/calibrate.hpp"

namespace recto::calibration {

inline bool is_wand(const Target& target) { return target.shape == Target::Shape::wand; }

// `camera "a"` or `cameras "a" and "b"`, of those that `is_meant` picks; empty for none.
[[nodiscard]] std::string name_cameras(const RigFit& fit, const std::function<bool(int)>& is_meant);

struct VolumeShape {
  double thickness_share;  // Of its length.
  double size_share;       // Its length, over its distance from the cameras.
};
[[nodiscard]] VolumeShape volume_shape(const Target& target, const RigFit& fit);

inline constexpr double thin_share = 0.08;

// The remedy for a weak recording.
[[nodiscard]] const char* fill_the_volume(const Target& target);

// As a share of the focal length.
[[nodiscard]] double focal_sigma(const Calibration& calibration, int camera);

}  // namespace recto::calibration
