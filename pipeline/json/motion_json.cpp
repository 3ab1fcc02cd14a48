#include "pipeline/json/results.hpp"
#include "pipeline/results/take_result.hpp"

namespace recto {

JSON_STRUCT(FaultResult, kind, cameras, cause, miss_px, mended_px)
JSON_STRUCT(MatchedCameraResult, name, dots, matched)
JSON_STRUCT(MatchingResult, dots, matched, tracks, two_view_points, tolerance_px, max_step, cameras)
JSON_STRUCT(LeftOutResult, camera, first_frame, last_frame)
JSON_STRUCT(TakeCameraResult, name, rms_px, views, used, dropped, dropped_share, weak,
            not_undistorted, disagrees)
JSON_STRUCT(SolutionResult, method, rms_px, noise_px, gate_px, units, mean_sigma, first_frame,
            last_frame, markers, points, cameras)
JSON_STRUCT(ImportResult, units, first_frame, last_frame, markers, samples)
JSON_STRUCT(LabelsResult, trial, names, missing, named_share, pieces, cuts, unnamed_tracks)
JSON_STRUCT(DroppedResult, still_tracks, outside_points)
JSON_STRUCT(FilledResult, body, spline)
JSON_STRUCT(BodyResult, name, frames, residual)
JSON_STRUCT(WorstPointResult, marker, frame, rms_px, views, marker_rms_px)

void add_members(JsonObject& out, const TakeResult& take) {
  out.add("pixel_shift", take.pixel_shift).add_if_any("faults", take.faults);
  out.add_if_any("advice", take.advice).add("matching", take.matching);
  out.add_if_any("left_out", take.left_out).merge(take.solution);
  out.merge(take.imported).add("labels", take.labels).add("dropped", take.dropped);
  out.add("filled", take.filled).add("lowpass_hz", take.lowpass_hz);
  out.add_if_any("bodies", take.bodies).merge(take.timing).merge(take.individuals);
  out.add_if_any("worst_points", take.worst_points);
}

JSON_STRUCT(SequenceResult, camera, images, unread_images, dots, wrong_size, not_round, cut_off,
            masked_dots)
JSON_STRUCT(DotsResult, dots, sequences)

}  // namespace recto
