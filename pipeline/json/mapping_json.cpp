#include "pipeline/json/results.hpp"
#include "pipeline/results/mapping_result.hpp"

namespace recto {

JSON_STRUCT(MappedClassResult, name, colour, pins, lines, areas, length_units, area_units2,
            length_sigma_units, area_sigma_units2, unmeasured, in_projection, across_a_step,
            partly_empty)
JSON_STRUCT(MappingResult, mapping, units, features, measurements, images, classes)

}  // namespace recto
