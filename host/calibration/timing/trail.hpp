// The target's way through one camera's images, as a few points that any camera can compare.
#pragma once

#include <optional>
#include <vector>

#include "host/calibration/recording.hpp"
#include "host/geometry/camera.hpp"

namespace recto::calibration {

// A wand's ends, or four places on a board. They are free of distortion as far as the lens is
// known, and measured in the spread of the whole trail.
using KeyPoints = Eigen::Matrix<double, 2, 4>;

struct Trail {
  std::vector<std::int64_t> frames;  // The camera's own, rising.
  std::vector<KeyPoints> points;
  int count = 2;               // Of the key points that are in use.
  bool is_reversible = false;  // They may be in the opposite order in another camera.
  double usual_step = 0;       // From one frame to the next.
  double pixel = 0;            // The size of one.

  // Whether the target has all but stayed where it was.
  [[nodiscard]] bool rests(const KeyPoints& before, const KeyPoints& now) const;
  // At `frame` less `lag`. Nothing where the camera did not see the target then.
  [[nodiscard]] std::optional<KeyPoints> at(std::int64_t frame, double lag) const;
  [[nodiscard]] KeyPoints reversed(KeyPoints keys) const;
};

// The recording needs its readings. Frames in which the trail jumps are left out.
[[nodiscard]] Trail trail_of(const Recording& recording, const Camera& camera, int index);

}  // namespace recto::calibration
