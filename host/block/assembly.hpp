// Bringing groups of tied photos, and photos that have only marks, into one network.
#pragma once

#include <map>
#include <vector>

#include "host/block/frame_fit.hpp"
#include "host/block/network.hpp"

namespace recto {

// Photos that are tied to each other, and that could not be placed as a whole.
struct LooseGroup {
  std::vector<int> photos;
  FrameFit fit;
};

struct AssembledBlock {
  Network network;
  std::vector<LooseGroup> loose;
};

// `marked` has the lenses, the marked tracks and the control, and no photo oriented. With control
// the result is in the survey's frame, and otherwise in that of the first group.
[[nodiscard]] AssembledBlock assemble(const Network& marked, std::vector<Network> groups);

}  // namespace recto
