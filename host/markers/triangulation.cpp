#include "host/markers/triangulation.hpp"

#include <algorithm>

#include "host/base/stop.hpp"

namespace recto {

DenseBatch::DenseBatch(const Rig& rig, const TriangulationSettings& settings,
                       CrossChecks cross_checks)
    : batch_{.cameras = rig.cameras.data(),
             .camera_count = int(rig.cameras.size()),
             .rig_origin = {rig.origin[0], rig.origin[1], rig.origin[2]},
             .settings = settings,
             .cross_checks = cross_checks == CrossChecks::compute} {}

void DenseBatch::fill(const Sightings& sightings, std::size_t first, std::size_t last) {
  first_ = first;
  batch_.point_count = int(last - first);
  view_inputs_.assign(batch_.view_input_count(), 0);
  view_outputs_.resize(batch_.view_output_count());
  point_outputs_.resize(batch_.point_output_count());
  batch_.view_inputs = view_inputs_.data();
  batch_.view_outputs = view_outputs_.data();
  batch_.point_outputs = point_outputs_.data();
  for (int point = 0; point < batch_.point_count; ++point) {
    for (const Sighting& view : sightings.of(first + point)) {
      const auto input = [&](ViewInput field) -> double& {
        return view_inputs_[view_slot(batch_.camera_count, point, view.camera, field)];
      };
      input(ViewInput::x_px) = view.x_px;
      input(ViewInput::y_px) = view.y_px;
      input(ViewInput::weight) = view.weight;
    }
  }
}

void DenseBatch::collect(const Sightings& sightings, Triangulation& results) const {
  for (int point = 0; point < batch_.point_count; ++point) {
    using enum PointOutput;
    const auto of_point = [&](PointOutput field) {
      return point_outputs_[point_slot(point, field)];
    };
    const auto outcome = PointStatus(int(of_point(status)));
    results.points.push_back({outcome,
                              outcome == PointStatus::solved ? int(of_point(views)) : 0,
                              {of_point(x), of_point(y), of_point(z)},
                              {of_point(sigma_x), of_point(sigma_y), of_point(sigma_z)},
                              of_point(rms_px)});
    for (const Sighting& view : sightings.of(first_ + point)) {
      const auto of_view = [&](ViewOutput field) {
        return view_outputs_[view_slot(batch_.camera_count, point, view.camera, field)];
      };
      results.views.push_back({ViewStatus(int(of_view(ViewOutput::status))),
                               of_view(ViewOutput::squared_residual_px),
                               of_view(ViewOutput::squared_cross_check_px)});
    }
  }
}

Triangulation triangulate(Backend& backend, const Rig& rig, const Sightings& sightings,
                          const TriangulationSettings& settings, CrossChecks cross_checks) {
  // A processor's batch stays in its cache; a GPU's must outweigh the cost of a launch.
  const std::size_t views_at_once = backend.is_gpu() ? 131072 : 2048;
  const std::size_t points_at_once =
      views_at_once / rig.cameras.size() / points_per_group * points_per_group;
  Triangulation results;
  results.points.reserve(sightings.point_count());
  results.views.reserve(sightings.views.size());
  DenseBatch dense(rig, settings, cross_checks);
  for (std::size_t first = 0; first < sightings.point_count(); first += points_at_once) {
    throw_if_stopped();
    dense.fill(sightings, first, std::min(first + points_at_once, sightings.point_count()));
    backend.triangulate(dense.batch());
    dense.collect(sightings, results);
  }
  return results;
}

}  // namespace recto
