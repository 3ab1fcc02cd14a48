// The markers of a take whose individuals are known.
#pragma once

#include "host/io/motion/roster.hpp"
#include "host/markers/individuals/cast.hpp"

namespace recto {

struct IndividualMarkers {
  std::vector<std::string> individuals;  // For each of the cast's.
  std::vector<MarkerName> names;
  // Places in `names`, or MarkerList::left_out.
  std::vector<std::vector<std::uint32_t>> of_parts;  // By individual and part.
  std::vector<std::uint32_t> of_scenery;
};

// Where the files' names hold, these are the markers that those names give. `unnamed` is the word
// for an individual that the files do not name.
[[nodiscard]] IndividualMarkers markers_of(const identity::Cast& cast, const Roster& roster,
                                           const std::string& unnamed);

// Each individual gets a file. This changes the names that could not be part of one's name, or
// would share it, and returns a sentence about each.
std::vector<std::string> make_fit_for_files(IndividualMarkers& markers);

}  // namespace recto
