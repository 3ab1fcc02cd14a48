#pragma once

#include "pipeline/results/findings.hpp"

namespace recto {

struct MappingResult {
  std::string mapping;
};

}  // namespace recto
