// A video's rate and its frames' times, from stamps that were rounded to some unit.
#pragma once

#include <span>

#include "host/io/video/video.hpp"

namespace recto {

// Sets `rate_hz` and `is_steady` from the frames' times, which are in order and start at 0. The
// first stated rate that explains them to within `unit_s` is preferred, and they are then exact.
void settle_frame_times(Video& video, double unit_s, std::span<const double> stated_rates_hz);

}  // namespace recto
