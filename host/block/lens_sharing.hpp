// Photos of one size and with the same EXIF data, or with none, are taken to share a lens. Those
// that were zoomed or focused otherwise do not.
#pragma once

#include "host/block/network.hpp"

namespace recto {

// Solves a focal length for each photo, and gives each plainly different group of them a lens of
// its own. `given` has the lenses as they were first shared.
void separate_lenses(Network& network, const Network& given);

// A new one for that photo alone, to start from this.
void give_own_lens(Network& network, int photo, const Lens<double>& lens);

}  // namespace recto
