#include "pipeline/json/results.hpp"
#include "pipeline/results/block_result.hpp"

namespace recto {

JSON_STRUCT(BlockCameraResult, name, position, sigma, turn_sigma_deg, error_units, rms_px, ties,
            marks, lens, focal_px, image_size, rotation)
JSON_STRUCT(BlockLensResult, camera, photos, terms, sigmas)
JSON_STRUCT(BlockPointResult, id, role, used, marks, position, error, error_units, error_px)
JSON_STRUCT(BlockDistanceResult, points, length, error_units, used)

void add_members(JsonObject& out, const BlockResult& block) {
  JSON_MEMBERS(out, block, photos, oriented, ties, tie_rms_px, sigma0_px, mark_sigma_px,
               control_rms_units, check_rms_units, control_rms_px, check_rms_px, units, frame, up);
  JSON_MEMBERS(out, block, not_oriented, blunders, cameras, lenses, points, distances, links);
}

}  // namespace recto
