#include "pipeline/takes/individuals/individuals.hpp"

namespace recto {

Recording match_individuals(const Take&, Recording recording, const TakeBudget&, WorkContext&) {
  return recording;
}

}  // namespace recto
