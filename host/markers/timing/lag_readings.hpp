// How far two cameras' clocks are still apart, from how their views miss with the motion.
//
// A lag makes rays miss by the lag times their speed across the epipolar line. Each marker's steady
// bias and any small error of the calibration are fitted too, so only what they cannot explain
// counts. The speed is taken from the camera that is not interpolated, as an instrumental variable:
// least squares would favour the fraction at which interpolation smooths the noise most.
#pragma once

#include "host/markers/timing/camera_film.hpp"

namespace recto {

// The second camera's times should grow by score / weight, against the first's.
struct LagReading {
  double time, score, weight;
  double variance;  // Of the score, if the views erred independently.
};

struct PairReadings {
  int first = 0, second = 0;         // Places among the films.
  std::vector<LagReading> readings;  // None if the views prove nothing.
  // Typical misses without that bias and error: under the present clocks, and at the best lag.
  double present_px = NAN, best_px = NAN;
  // Among unlabelled dots some clock always brings wrong partners nearer, but not within the noise.
  bool has_true_partners = false;
  double doubt_frames = 0;  // The lag that what is left beyond noise could feign.
};

// In those frames of the first camera.
[[nodiscard]] PairReadings read_lags(CameraFilm& first, CameraFilm& second,
                                     std::span<const std::int64_t> frames);

}  // namespace recto
