// Two cameras' rays can meet at a wrong clock. The rigid target then shows that it is wrong.
#pragma once

#include "host/calibration/calibrate.hpp"

namespace recto::calibration {

// Of one recording at two clocks.
[[nodiscard]] bool fits_better(const Calibration& one, const Calibration& other);

// Whether each camera whose clock is far from the given one fits about as well as the best.
[[nodiscard]] bool bears_out_clocks(const Calibration& calibration,
                                    std::span<const CameraClock> given);

}  // namespace recto::calibration
