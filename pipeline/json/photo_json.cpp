
#include "pipeline/json/results.hpp"
#include "pipeline/json/stored.hpp"
#include "pipeline/results/photo_result.hpp"
#include "pipeline/results/texture_result.hpp"

namespace recto {
namespace {

// Under the names that cameras.json gives them.
void add_lens_terms(JsonObject& out, const Lens<double>& lens) {
  const std::pair<const char*, double> terms[] = {
      {"fx", lens.fx}, {"fy", lens.fy}, {"cx", lens.cx}, {"cy", lens.cy}, {"skew", lens.skew},
      {"k1", lens.k1}, {"k2", lens.k2}, {"p1", lens.p1}, {"p2", lens.p2}, {"k3", lens.k3},
      {"k4", lens.k4}, {"k5", lens.k5}, {"k6", lens.k6}};
  for (const auto& [name, value] : terms) {
    if (value != 0) out.add(name, value);
  }
  if (lens.fisheye) out.add("fisheye", true);
}

}  // namespace

JSON_STRUCT(FitErrors, control_rms_px, check_rms_px, control_rms_units, check_rms_units)
JSON_STRUCT(AlignmentResult, reference, patches, matched_share, rms_px, sigma_px, error_units)
JSON_STRUCT(TapedDistanceResult, points, length, error_units)
JSON_STRUCT(ProportionsResult, proportions, proportion_error, distance_residuals, distances)

void add_members(JsonObject& out, const MarkResult& mark) {
  out.add("id", mark.id).add("role", mark.is_control ? "control" : "check").add("used", mark.used);
  out.add("x_px", shortened(mark.x_px)).add("y_px", shortened(mark.y_px));
  out.add("dx_px", shortened(mark.dx_px)).add("dy_px", shortened(mark.dy_px));
  out.add("residual_px", shortened(std::hypot(mark.dx_px, mark.dy_px)));
  out.add("residual_units", shortened(mark.residual_units)).add("on_surface", mark.on_surface);
}

void add_members(JsonObject& out, const ReliabilityResult& reliability) {
  out.add("fit", reliability.is_checked ? "checked" : "unchecked");
  out.add("hidden_mark_units", shortened(reliability.hidden_mark_units));
  out.add("hidden_lens_units", shortened(reliability.hidden_lens_units));
}

void add_members(JsonObject& out, const LensResult& lens) {
  out.add("model", lens.model);
  if (lens.terms) add_lens_terms(out, *lens.terms);
  out.add("reason", lens.reason);
}

void add_members(JsonObject& out, const CameraResult& camera) {
  JSON_MEMBERS(out, camera, oriented_by, centre, lens_model);
  add_lens_terms(out, camera.lens);
}

void add_members(JsonObject& out, const PlacingResult& placing) {
  out.add("placed_by", placed_by_names[int(placing.placed_by)]);
  out.add("alignment", placing.alignment).merge(placing.proportions);
}

void add_members(JsonObject& out, const PhotoResult& photo) {
  out.add_or_null("surface", photo.surface).add("photo", photo.photo).merge(photo.errors);
  out.add("check_rms_share", photo.check_rms_share).merge(photo.reliability);
  JSON_MEMBERS(out, photo, lens, camera, photo_size, orientation);
  if (photo.points) {
    std::vector<std::string_view> blunders;
    for (const MarkResult& mark : *photo.points) {
      if (mark.is_control && !mark.used) blunders.push_back(mark.id);
    }
    out.add("blunders", blunders).add("points", photo.points);
  }
  out.merge(photo.placing).add("hidden_share", photo.hidden_share).merge(photo.texture);
  if (photo.black_border) out.add("black_border", true);
}

}  // namespace recto
