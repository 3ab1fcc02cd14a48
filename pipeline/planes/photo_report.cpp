#include "pipeline/planes/photo_report.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

namespace recto {
namespace {

// Below this, the marks' own error is as good a figure for the whole image.
constexpr double understated_ratio = 1.5;

std::string summary_of(const SurfaceView& view, const ViewAccuracy& accuracy,
                       const RmsError& telling, const Survey& survey) {
  const std::string overall =
      accuracy.error_units
          ? fmt::format(", about {} over the image", survey.length(*accuracy.error_units))
          : "";
  if (view.taped)
    return fmt::format("{} (taped){}", accuracy.tested.is_checked ? "checked" : "unchecked",
                       overall);
  if (view.photo->block_error && std::isnan(telling.px)) return "tied" + overall;
  if (view.checks.empty() && !accuracy.tested.is_checked) {
    if (view.posed_middle) return "unchecked (known camera)";
    const std::size_t marks = view.used().size();
    return fmt::format("unchecked ({} marks){}", marks == 4 ? "four" : std::to_string(marks),
                       overall);
  }
  const bool is_understated = accuracy.error_units > understated_ratio * telling.units;
  return fmt::format("{} {:.2f} px ({}){}", view.checks.empty() ? "control" : "check", telling.px,
                     survey.length(telling.units), is_understated ? overall : "");
}

PlaneResult plane_of(const PlaneSurface& surface, bool front) {
  return {coordinates(surface.plane().origin),
          coordinates((front ? 1 : -1) * surface.plane().normal), shortened(surface.mean.rms)};
}

}  // namespace

GeometryResult describe_layout(const PlaneSurface& surface, const SurfaceLayout& layout,
                               bool front) {
  const auto in_world = [&](const Outline& outline) {
    std::vector<Xyz> corners;
    for (const Eigen::Vector2d& corner : outline)
      corners.push_back(coordinates(surface.plane().to_world(corner)));
    return corners;
  };
  GeometryResult geometry{.perimeter = in_world(layout.perimeter),
                          .plane = plane_of(surface, front)};
  for (const Outline& hole : layout.holes) geometry.holes.push_back(in_world(hole));
  if (layout.is_default_box && layout.known_rings[0].size() >= 3) {
    for (const Outline& ring : layout.known_rings) geometry.known_part.push_back(in_world(ring));
  }
  return geometry;
}

PlannedItem photo_item(const Photo& photo, const std::optional<std::string>& surface) {
  PlannedItem item{surface ? *surface + "/" + photo.name : photo.name,
                   {.warnings = photo.warnings}};
  item.findings.result.edit<PhotoResult>() = {surface, photo.name};
  return item;
}

void report_marks(std::vector<MarkResult> marks, RmsError control, RmsError check,
                  const Photo& photo, const Survey& survey, Findings& findings) {
  for (const MarkResult& mark : marks) {
    if (mark.is_control) continue;
    ++findings.check_marks;
    findings.worst_check_units = std::fmax(findings.worst_check_units, mark.residual_units);
  }
  findings.worst_check_units = shortened(findings.worst_check_units);
  auto& result = findings.result.edit<PhotoResult>();
  result.errors = {shortened(control.px), shortened(check.px), shortened(control.units),
                   shortened(check.units)};
  result.check_rms_share = shortened(check.units / survey.object_size);
  result.photo_size = {photo.info.width, photo.info.height};
  result.orientation = photo.info.orientation;
  result.points = std::move(marks);
}

void report_fit(const SurfaceView& view, const ViewAccuracy& accuracy, const Survey& survey,
                Findings& findings) {
  const RmsError &control = accuracy.control, &check = accuracy.check;
  report_marks(accuracy.marks, control, check, *view.photo, survey, findings);
  auto& result = findings.result.edit<PhotoResult>();
  result.reliability = accuracy.tested;
  result.lens = describe_lens(view);
  result.placing = view.placing;

  const RmsError& telling = view.checks.empty() ? control : check;
  const bool is_exact =
      !view.posed_middle && view.homography().redundancy == 0 && view.checks.empty();
  if (!is_exact && !std::isnan(telling.px)) findings.error_px = shortened(telling.px);
  if (accuracy.error_units) findings.error_units = shortened(*accuracy.error_units);
  findings.summary = summary_of(view, accuracy, telling, survey);
  const std::shared_ptr<const AlignmentResult>& aligned = view.placing.alignment;
  if (!aligned) return;
  findings.summary += fmt::format(", aligned to {:.2f} px", aligned->surface_sigma_px);
  findings.error_px = std::hypot(findings.error_px.value_or(0), aligned->surface_sigma_px);
  // A nearer photo does not make the reference's marks any better.
  if (std::optional<double>& error = findings.error_units)
    error = std::hypot(std::max(*error, aligned->reference_error_units), aligned->error_units);
}

PlannedElement describe_element(const SurfaceView& view, const SurfaceLayout& layout,
                                const Findings& findings) {
  const PhotoResult& photo = *findings.result.get<PhotoResult>();
  ElementFit fit{photo.reliability.value().is_checked,
                 {},
                 photo.errors,
                 {photo.lens.value().model, photo.lens.value().terms}};
  for (const MarkResult& mark : photo.points.value()) {
    if (mark.used) fit.control_points.push_back(mark.id);
  }
  return {.surface = photo.surface,
          .photos = {photo.photo},
          .geometry = layout.described[view.sees_front()],
          .fit = std::move(fit),
          .error_units = findings.error_units,
          .placing = view.placing};
}

void report_surfaces(std::span<const PlaneSurface> surfaces,
                     std::span<const std::optional<SurfaceLayout>> layouts, const Survey& survey,
                     Plan& plan) {
  auto& section = plan.result.surfaces.emplace();
  for (std::size_t i = 0; i < surfaces.size(); ++i) {
    const PlaneSurface& surface = surfaces[i];
    const std::optional<SurfaceLayout>& layout = layouts[i];
    const bool front = !layout || layout->front_views >= layout->back_views;
    SurveyedPlaneResult entry{.name = surface.settings.name, .plane = plane_of(surface, front)};
    if (layout)
      std::tie(entry.pixel_size, entry.width, entry.height) =
          std::tie(layout->pixel_size, layout->width_px, layout->height_px);
    for (const auto& [point, role] : surface.roles) {
      const bool is_control = role == PointRole::control;
      entry.points.push_back(
          {survey.ids[point], is_control ? "control" : "check",
           is_control && !std::ranges::binary_search(surface.mean.strays, point),
           shortened((front ? 1 : -1) * surface.plane().distance(survey.positions[point]))});
    }
    section.push_back(std::move(entry));
  }
}

}  // namespace recto
