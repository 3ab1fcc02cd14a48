#pragma once

#include "pipeline/results/findings.hpp"

namespace recto {

struct SheetResult {
  std::string sheet;
};

}  // namespace recto
