// Who each detection of a take is.
#pragma once

#include "host/markers/individuals/cast.hpp"

namespace recto::identity {

// To look a detection up, read the scene with `lags` and number its tracklets with a
// TrackletFollower. The same scene gives the same result with any number of threads.
struct Identities {
  std::vector<std::int64_t> lags;
  Tracking tracking;  // Its pieces have their individuals.
  Cast cast;
  // For each camera, the frames in which it shows only some who fit nobody, although other cameras
  // see someone too.
  std::vector<std::int64_t> unexplained_frames;
};

// With `count`, it keeps so many of those who are seen best.
[[nodiscard]] Identities identify(const Scene& scene, std::optional<int> count);

}  // namespace recto::identity
