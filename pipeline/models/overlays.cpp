#include "pipeline/models/views.hpp"

#include <Eigen/Geometry>
#include <algorithm>

#include "host/io/mesh/mesh_file.hpp"

namespace recto {
namespace {

Overlay::Projection onto_orthophoto(const ModelSurface& view, ViewOverlay& overlay) {
  const ViewGrid grid = view_grid_of(view.grid.value_or(ImageGrid()));
  const Eigen::Vector3d ahead = grid.x_step.cross(grid.y_step).normalized(),
                        origin = view.chart.origin;
  overlay.direction = ahead.cast<float>();
  overlay.least_depth = view.chart.least_depth - ahead.dot(origin);
  overlay.most_depth = view.chart.most_depth - ahead.dot(origin);
  return [=](const Eigen::Vector3d& point) {
    const Eigen::Vector3d offset = (point - grid.origin) / grid.x_step.squaredNorm();
    return Eigen::Vector3d(grid.x_step.dot(offset), grid.y_step.dot(offset),
                           ahead.dot(point - origin));
  };
}

Overlay::Projection onto_unrolled(const Unrolling& unrolling, Rect picture, ViewOverlay& overlay) {
  overlay.least_depth = -overlay.behind;
  overlay.most_depth = overlay.behind;
  return [&unrolling, picture](const Eigen::Vector3d& point) {
    const auto [at, distance] = unrolling.revolution().unroll(point);
    const Eigen::Vector2d px =
        unrolling.pixel_at(unrolling.place_of(at), picture.width, picture.height);
    return Eigen::Vector3d(px.x(), px.y(), distance);
  };
}

}  // namespace

void add_overlay(const ModelJob& model, const OverlaySettings& settings, ModelSurface& view) {
  if (view.chart.pages.empty()) return;
  Rect& page = view.chart.pages[0];
  const Rect picture = page;

  if (settings.has_scale_bar) page.height += Overlay::scale_bar_rows(page.width, page.height);
  if (view.grid) view.grid->height = page.height;

  ViewOverlay overlay{Overlay(page.width, page.height)};
  overlay.behind = settings.behind.value_or(usual_behind_share * view.pixel_size *
                                            std::hypot(picture.width, picture.height));
  const Overlay::Projection project = view.unrolling
                                          ? onto_unrolled(*view.unrolling, picture, overlay)
                                          : onto_orthophoto(view, overlay);
  const Eigen::Array3f colour(settings.colour.data());

  Fingerprint hash;
  for (const std::filesystem::path& file : settings.lines) {
    model.plan.inputs.push_back(file);
    const Drawing drawing = read_drawing(file, model.survey().site());
    overlay.strokes.add_lines(drawing.lines, project, colour, settings.width_px);
    std::ranges::copy(drawing.remarks.warnings, std::back_inserter(view.warnings));
    for (const std::string& note : drawing.remarks.notes) {
      if (std::ranges::count(model.plan.notes, note) == 0) model.plan.notes.push_back(note);
    }
    hash.add(content_hash(file)).add(drawing.lines.back().back().norm());  // And its scale.
  }
  if (!settings.lines.empty() && !overlay.strokes.reaches_view()) {
    view.warnings.emplace_back(
        "none of the overlay's lines lies in the view. Check that the drawing is in the survey's "
        "coordinates and units.");
  }
  if (settings.has_scale_bar) overlay.strokes.add_scale_bar(view.pixel_size, model.job.units);
  for (const float value : colour) hash.add(value);
  overlay.fingerprint =
      hash.add(settings.width_px).add(overlay.behind).add(settings.has_scale_bar).value();
  view.overlay = std::make_shared<const ViewOverlay>(std::move(overlay));
}

}  // namespace recto
