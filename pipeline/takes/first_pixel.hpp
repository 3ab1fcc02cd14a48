// MATLAB's programs call the first pixel (1, 1), and recto (0, 0). Observations and cameras may
// each come from either.
#pragma once

#include "pipeline/takes/recording.hpp"

namespace recto {

// For the recording to be read from: its sources and its cameras count as the job says, or else as
// their formats do. Bare matrices count as the observations.
void apply_usual_first_pixels(Take& take);

// Moves the cameras by a pixel where the rays then clearly meet better. Reports `pixel_shift`, and
// warns of a doubt that the rays cannot settle.
void fit_first_pixel(Take& take, const Recording& recording, Findings& findings);

}  // namespace recto
