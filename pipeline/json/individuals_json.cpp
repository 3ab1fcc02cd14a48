#include "pipeline/json/results.hpp"
#include "pipeline/results/individuals_result.hpp"

namespace recto {

JSON_STRUCT(IndividualResult, name, frames)
JSON_STRUCT(BystanderResult, first_frame, last_frame, frames, cameras)
JSON_STRUCT(IndividualsResult, individuals, bystanders, renamed_detections, left_out_detections)

}  // namespace recto
