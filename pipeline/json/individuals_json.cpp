#include "pipeline/json/results.hpp"
#include "pipeline/results/individuals_result.hpp"

namespace recto {

JSON_STRUCT(IndividualResult, name, frames)
JSON_STRUCT(IndividualsResult, individuals)

}  // namespace recto
