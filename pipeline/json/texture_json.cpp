#include "pipeline/json/results.hpp"
#include "pipeline/results/texture_result.hpp"

namespace recto {

JSON_STRUCT(SpreadResult, median, p95)
JSON_STRUCT(SourceResult, photo, share, outvoted_share, occlusion_tested, map_colour, gain)
JSON_STRUCT(SharedErrors, check_rms_px, check_rms_units, check_rms_share, checked_share)

void add_members(JsonObject& out, const SeamsResult& seams) {
  out.add_or_null("brightness_step", seams.brightness_step);
  out.add_or_null("brightness_step_unequalised", seams.brightness_step_unequalised);
  out.add_or_null("misregistration_units", seams.misregistration_units);
  JSON_MEMBERS(out, seams, patches_tried, patches_matched);
}

void add_members(JsonObject& out, const DisplacementResult& found) {
  out.add_or_null("displacement_units", found.displacement_units);
  out.add("displacement_patches",
          [&](JsonObject& patches) { JSON_MEMBERS(patches, found, tried, matched); });
}

// Items and elements each have their own place for its `fit`.
void add_members(JsonObject& out, const TextureResult& texture) {
  out.add("coverage", texture.coverage).add_or_null("resolution_units", texture.resolution_units);
  out.add("seams", texture.seams).add("sources", texture.sources).merge(texture.displacement);
}

}  // namespace recto
