#include "pipeline/photos/photo_report.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "pipeline/json.hpp"
#include "pipeline/photos/lens_report.hpp"

namespace recto {
namespace {

// Below this, the marks' own error is as good a figure for the whole image.
constexpr double understated_ratio = 1.5;

void add_errors(Json& fields, const RmsError& control, const RmsError& check) {
  fields["control_rms_px"] = shortened(control.px);
  fields["check_rms_px"] = shortened(check.px);
  fields["control_rms_units"] = shortened(control.units);
  fields["check_rms_units"] = shortened(check.units);
}

Json item_fields(const Photo& photo, const PlaneSurface* surface) {
  Json fields;
  fields["surface"] = surface != nullptr ? Json(surface->settings.name) : Json();
  fields["photo"] = photo.name;
  return fields;
}

const char* fit_status(const ViewAccuracy& accuracy) {
  return accuracy.is_checked ? "checked" : "unchecked";
}

std::string summary_of(const SurfaceView& view, const ViewAccuracy& accuracy,
                       const RmsError& telling, const Survey& survey) {
  const std::string overall =
      accuracy.error_units
          ? fmt::format(", about {} over the image", survey.length(*accuracy.error_units))
          : "";
  if (view.taped) return fmt::format("{} (taped){}", fit_status(accuracy), overall);
  if (view.checks.empty() && !accuracy.is_checked) {
    if (view.posed_middle) return "unchecked (known camera)";
    const std::size_t marks = view.used().size();
    return fmt::format("unchecked ({} marks){}", marks == 4 ? "four" : std::to_string(marks),
                       overall);
  }
  const bool is_understated = accuracy.error_units > understated_ratio * telling.units;
  return fmt::format("{} {:.2f} px ({}){}", view.checks.empty() ? "control" : "check", telling.px,
                     survey.length(telling.units), is_understated ? overall : "");
}

void add_points(Json& fields, const SurfaceView& view, const Survey& survey) {
  Json blunders = Json::array(), points = Json::array();
  const auto add = [&](const PlaneMatch& match, bool is_control, bool is_used) {
    if (is_control && !is_used) blunders.push_back(survey.ids[match.point]);
    const Eigen::Vector2d residual = view.residual_px(match);
    Json& point = points.emplace_back();
    point["id"] = survey.ids[match.point];
    point["role"] = is_control ? "control" : "check";
    point["used"] = is_used;
    point["x_px"] = shortened(match.in_photo.x());
    point["y_px"] = shortened(match.in_photo.y());
    point["dx_px"] = shortened(residual.x());
    point["dy_px"] = shortened(residual.y());
    point["residual_px"] = shortened(residual.norm());
    point["residual_units"] = shortened(residual_on_plane(view, match));
  };
  for (int i = 0; i < std::ssize(view.control); ++i) {
    add(view.control[i], true, !std::ranges::binary_search(view.fit.blunders.left_out, i));
  }
  for (const PlaneMatch& match : view.strays) add(match, true, false);
  for (const PlaneMatch& match : view.checks) add(match, false, false);
  fields["blunders"] = std::move(blunders);
  fields["points"] = std::move(points);
}

Json plane_fields(const PlaneSurface& surface, bool front) {
  Json plane;
  plane["origin"] = coordinates(surface.plane().origin);
  plane["normal"] = coordinates((front ? 1 : -1) * surface.plane().normal);
  plane["rms_units"] = shortened(surface.mean.rms);
  return plane;
}

Json distances_from_plane(const PlaneSurface& surface, bool front, const Survey& survey) {
  Json points = Json::array();
  for (const auto& [index, role] : surface.roles) {
    const bool is_control = role == PointRole::control;
    Json& point = points.emplace_back();
    point["id"] = survey.ids[index];
    point["role"] = is_control ? "control" : "check";
    point["used"] = is_control && !std::ranges::binary_search(surface.mean.strays, index);
    point["distance_units"] =
        shortened((front ? 1 : -1) * surface.plane().distance(survey.positions[index]));
  }
  return points;
}

}  // namespace

Json coordinates(const Eigen::Vector3d& point) { return {point.x(), point.y(), point.z()}; }

double check_rms_units(const SurfaceView& view) { return rms_error(view, view.checks).units; }

Json outline_fields(const PlaneSurface& surface, const SurfaceLayout& layout, bool front) {
  const auto in_world = [&](const Outline& outline) {
    Json corners;
    for (const Eigen::Vector2d& corner : outline) {
      corners.push_back(coordinates(surface.plane().to_world(corner)));
    }
    return corners;
  };
  Json fields;
  fields["perimeter"] = in_world(layout.perimeter);
  for (const Outline& hole : layout.holes) fields["holes"].push_back(in_world(hole));
  if (layout.is_default_box && layout.known_rings[0].size() >= 3) {
    for (const Outline& ring : layout.known_rings) fields["known_part"].push_back(in_world(ring));
  }
  fields["plane"] = plane_fields(surface, front);
  return fields;
}

void report_fit(const SurfaceView& view, const ViewAccuracy& accuracy, const Survey& survey,
                Findings& findings) {
  const RmsError control = rms_error(view, view.used()), check = rms_error(view, view.checks);
  Json fields = item_fields(*view.photo, view.surface);
  add_errors(fields, control, check);
  fields["check_rms_share"] = shortened(check.units / survey.object_size);
  fields["fit"] = fit_status(accuracy);
  fields["hidden_mark_units"] = shortened(accuracy.hidden_mark_units);
  fields["hidden_lens_units"] = shortened(accuracy.hidden_lens_units);
  fields["lens"] = lens_fields(view);
  fields["lens"]["reason"] = lens_reason(view);
  fields["photo_size"] = {view.photo->info.width, view.photo->info.height};
  fields["orientation"] = view.photo->info.orientation;
  add_points(fields, view, survey);
  findings.fields = join_objects(to_text(fields), view.placed_by);

  const RmsError& telling = view.checks.empty() ? control : check;
  const bool is_exact =
      !view.posed_middle && view.homography().redundancy == 0 && view.checks.empty();
  if (!is_exact && !std::isnan(telling.px)) findings.error_px = shortened(telling.px);
  if (accuracy.error_units) findings.error_units = shortened(*accuracy.error_units);
  findings.summary = summary_of(view, accuracy, telling, survey);
  findings.check_marks = static_cast<int>(view.checks.size());
  for (const PlaneMatch& match : view.checks) {
    findings.worst_check_units =
        std::max(findings.worst_check_units, shortened(residual_on_plane(view, match)));
  }
}

std::string unfitted_fields(const Photo& photo, const PlaneSurface* surface) {
  Json fields = item_fields(photo, surface);
  add_errors(fields, {}, {});
  return to_text(fields);
}

std::string element_fields(const SurfaceView& view, const SurfaceLayout& layout,
                           const Survey& survey, const ViewAccuracy& accuracy) {
  const std::vector<PlaneMatch> used = view.used();
  Json fit;
  fit["status"] = fit_status(accuracy);
  for (const PlaneMatch& match : used) fit["control_points"].push_back(survey.ids[match.point]);
  add_errors(fit, rms_error(view, used), rms_error(view, view.checks));
  fit["lens"] = lens_fields(view);

  Json fields;
  fields["surface"] = view.surface->settings.name;
  fields["photos"].push_back(view.photo->name);
  fields.update(outline_fields(*view.surface, layout, view.sees_front()));
  fields["fit"] = std::move(fit);
  if (accuracy.error_units) fields["error_units"] = shortened(*accuracy.error_units);
  return join_objects(to_text(fields), view.placed_by);
}

void report_surfaces(std::span<const PlaneSurface> surfaces,
                     std::span<const std::optional<SurfaceLayout>> layouts, const Survey& survey,
                     Plan& plan) {
  Json section = Json::array();
  for (std::size_t i = 0; i < surfaces.size(); ++i) {
    const std::optional<SurfaceLayout>& layout = layouts[i];
    const bool front = !layout || layout->front_views >= layout->back_views;
    Json& entry = section.emplace_back();
    entry["name"] = surfaces[i].settings.name;
    entry["kind"] = "plane";
    entry["plane"] = plane_fields(surfaces[i], front);
    if (layout) {
      entry["pixel_size"] = layout->pixel_size;
      entry["width"] = layout->width_px;
      entry["height"] = layout->height_px;
    }
    entry["points"] = distances_from_plane(surfaces[i], front, survey);
  }
  plan.sections["surfaces"] = to_text(section);
}

}  // namespace recto
