// Which terms of a rig's lenses are solved, and whether given lenses suit the dots.
#pragma once

#include "host/calibration/rig_fit.hpp"

namespace recto::calibration {

// Holds all terms but these at the values of a plain lens, or of the given one, and adjusts again
// with the dots that were chosen under the richer lenses. An unknown focal length stays free.
void simplify_lenses(const Target& target, RigFit& fit, LensTerms terms);

// How far a given lens is usually off, where nothing says.
[[nodiscard]] LensVector usual_lens_sigmas();

// Frees these terms of the given lenses that have standard deviations. Returns whether any has.
bool release_given_lenses(RigFit& fit, std::span<const std::optional<LensVector>> sigmas,
                          LensTerms terms);

// Dots whose y counts from the bottom show a mirrored world, which fits as well as the true one but
// for the lenses' small asymmetries. False unless all lenses are held.
[[nodiscard]] bool fits_better_flipped(const Target& target, const RigFit& fit);

}  // namespace recto::calibration
