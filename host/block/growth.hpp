// Orienting photos one by one from the tracks that they see, and adjusting as the network grows.
#pragma once

#include <vector>

#include "host/block/network.hpp"

namespace recto {

// Adds every photo that `is_available` and sees enough placed tracks. Returns how many.
int grow(Network& network, const std::vector<bool>& is_available);

// Orients a first pair of the available photos, which share at least so many tracks, and its
// nearest neighbours. False if no pair has a baseline.
[[nodiscard]] bool seed(Network& network, const std::vector<bool>& is_available, int least_shared);

// Whether a turn of the camera alone explains what the two photos share.
[[nodiscard]] bool are_from_one_spot(const Network& network, int first, int second);

}  // namespace recto
