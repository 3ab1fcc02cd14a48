// A take's named tracks as a labelled trial, which `label_from` reads.
#pragma once

#include "studio/takes/played_take.hpp"

namespace recto::studio {

// A CSV of a few hundred frames, since the labeller looks at no more. Each of the `named` tracks
// is in at least one of them. Throws if they are too few to be a marker set.
[[nodiscard]] std::string trial_table(const PlayedTake& take, const TrackEditor& tracks,
                                      std::span<const std::uint32_t> named);

}  // namespace recto::studio
