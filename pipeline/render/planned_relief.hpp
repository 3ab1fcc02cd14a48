// A surface's relief, as the plan hands it to the images that are painted on it.
#pragma once

#include <cstdint>
#include <functional>

#include "host/relief/relief.hpp"

namespace recto {

// Its heights wait on the disk, so that a job of many surfaces holds only those that it paints.
struct PlannedRelief {
  ReliefGrid grid;
  std::uint64_t fingerprint = 0;
  std::function<Relief()> load;

  std::uint64_t bytes() const { return grid.size() * Relief::bytes_a_cell; }
};

}  // namespace recto
