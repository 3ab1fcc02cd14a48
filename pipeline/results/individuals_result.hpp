// The people or animals of a take.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace recto {

struct IndividualResult {
  std::string name;
  std::uint64_t frames = 0;
};

struct IndividualsResult {
  std::vector<IndividualResult> individuals;
};

}  // namespace recto
