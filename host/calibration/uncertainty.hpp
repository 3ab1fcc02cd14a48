// How well a recording fixes the cameras, and which terms of their lenses it supports.
#pragma once

#include <span>

#include "host/calibration/calibrate.hpp"

namespace recto::calibration {

// Finds the uncertainties with every allowed term free, and then holds the terms that do not help
// to predict frames left out. Throws Error if quite different cameras would fit as well.
void assess_lenses(Calibration& result);

// Fills in the dots as if left out. `frames` were adjusted, and the others are left out as they
// are.
void leave_out(Calibration& result, std::span<const int> frames);

}  // namespace recto::calibration
