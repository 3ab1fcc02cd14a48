#include "pipeline/json/results.hpp"
#include "pipeline/results/job_result.hpp"

namespace recto {

JSON_STRUCT(JobFileResult, file, folder, units)
JSON_STRUCT(SurveyPointResult, id, role, used, distance_units)
JSON_STRUCT(SurveyedPlaneResult, name, kind, plane, pixel_size, width, height, points)

void add_members(JsonObject& out, const LensUseResult& use) {
  JSON_MEMBERS(out, use, camera, photos);
  out.merge(use.lens).add_if_any("left_out_rms_px", use.left_out_rms_px);
}

JSON_STRUCT(JobResult, job, lenses, surfaces, not_used)

}  // namespace recto
