// Measuring a network's ties at full size.
#pragma once

#include <span>

#include "host/block/network.hpp"
#include "host/ties/photo_pairs.hpp"
#include "host/ties/tie_source.hpp"

namespace recto {

// Keeps an even spread of the tracks. Each becomes a patch of one photo, which is looked for in the
// others that should show it, whether a feature was matched there or not. Views get their sigmas.
void measure_ties(Network& network, std::span<const PhotoKeypoints> photos,
                  const TieSource& source);

}  // namespace recto
