// Frames that were dropped while the motion was too slow for any single frame to show it.
#pragma once

#include "host/markers/timing/lag_readings.hpp"

namespace recto {

struct FaintDrop {
  int film;
  std::int64_t frame, count;
  double time;
  double step_frames;  // As measured, which is too little where large misses weigh less.
};

// The clearest step upwards in any film's lag against all others.
[[nodiscard]] std::optional<FaintDrop> find_faint_drop(std::span<const CameraFilm> films,
                                                       std::span<const PairReadings> pairs);

// The step at that time in other readings.
[[nodiscard]] double step_left_by(const FaintDrop& drop, std::span<const PairReadings> pairs);

}  // namespace recto
