#include "pipeline/json/results.hpp"
#include "pipeline/results/mapping_result.hpp"

namespace recto {

JSON_STRUCT(MappingResult, mapping)

}  // namespace recto
