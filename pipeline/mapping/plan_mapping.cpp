#include "pipeline/mapping/plan_mapping.hpp"

namespace recto {

void plan_mapping(const Job&, Plan&) {}

}  // namespace recto
