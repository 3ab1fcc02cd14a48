#include "pipeline/json/results.hpp"
#include "pipeline/results/timing_result.hpp"

namespace recto {

JSON_STRUCT(DropResult, before_frame, frames)
JSON_STRUCT(ClockResult, camera, sigma_frames, last_offset_frames, relative_rate, resampled,
            dropped)

void add_members(JsonObject& out, const TimingResult& value) {
  out.add("offsets_frames", value.offsets_frames).add("reference_camera", value.reference_camera);
  out.add_if_any("clocks", value.clocks);
}

}  // namespace recto
