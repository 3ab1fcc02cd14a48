#include "pipeline/json/results.hpp"
#include "pipeline/results/calibration_result.hpp"

namespace recto {

JSON_STRUCT(LengthsResult, count, mean, sd, cv_percent, worst_error, centre)

void add_members(JsonObject& out, const LengthCheckResult& check) {
  out.add("nominal", check.nominal).merge(check.all).add("unscreened", check.unscreened);
  out.add("regions", check.regions).add_if_any("samples", check.samples);
}

JSON_STRUCT(LostFramesResult, frame, count)
JSON_STRUCT(LensRecordingResult, frames_used, rms_px, left_out_rms_px, coverage, focal_px,
            focal_sigma_px)
JSON_STRUCT(BackgroundResult, points, used, rms_px, left_out_rms_px)
JSON_STRUCT(SolvedCameraResult, name, rms_px, coverage, dots, used, position, focal_px, lens_terms,
            image_size, coverage_cells, rotation, focal_sigma_px, rate_ratio, jitter_frames,
            lost_frames, lens_recording)

void add_members(JsonObject& out, const CalibrationResult& value) {
  JSON_MEMBERS(out, value, target, rms_px, noise_px, units, up, frames, frames_used, still_dots,
               resting_frames, distance_sigma_percent, origin, origin_rms_px, first_pixel, cameras,
               free_rms_px, length);
  JSON_MEMBERS(out, value, left_out_rms_px, background, gravity_percent);
  out.add_if_any("offsets_frames", value.offsets_frames);
}

}  // namespace recto
