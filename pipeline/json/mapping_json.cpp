#include "pipeline/json/results.hpp"
#include "pipeline/results/mapping_result.hpp"

namespace recto {

JSON_STRUCT(MappedClassResult, name, colour, pins, lines, areas, length_units, area_units2,
            length_sigma_units, area_sigma_units2, unmeasured)
JSON_STRUCT(MappingResult, mapping, units, features, measurements, images, classes)

}  // namespace recto
