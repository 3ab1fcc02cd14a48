// Frames that were dropped while the motion was too slow for any single frame to show it.
#pragma once

#include "host/markers/timing/lag_readings.hpp"

namespace recto {

// Looks for the clearest step of a frame or more in any film's lag against all others, and if there
// is one, puts it into that film's clock.
[[nodiscard]] bool mend_faint_drop(std::span<CameraFilm> films, std::span<const PairReadings> pairs);

}  // namespace recto
