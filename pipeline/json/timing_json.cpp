#include "pipeline/json/results.hpp"
#include "pipeline/results/timing_result.hpp"

namespace recto {

JSON_STRUCT(TimingResult, offsets_frames)

}  // namespace recto
