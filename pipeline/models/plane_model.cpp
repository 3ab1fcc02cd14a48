#include <Eigen/Geometry>

#include "pipeline/models/surface_kinds.hpp"

namespace recto {
namespace {

Projector projector_of(const SurfaceView& view, int surface) {
  Camera camera = homography_camera(view.mapping().camera_from_plane(), view.mapping().lens);
  camera.width_px = view.photo->info.width, camera.height_px = view.photo->info.height;
  camera.camera_from_world =
      chained(camera.camera_from_world, inverted(view.surface->plane().world_from_plane()));
  return {.surface = surface,
          .camera = camera,
          .is_mirrored = view.photo->frame().is_mirrored(),
          .eye = rough_eye(view)};
}

// Takes the photos whose items have not failed, and returns the fit of one on the usual side.
const KeptView* take_photos(const ModelJob& model, const PlaneSurface& plane, bool front,
                            ModelSurface& surface) {
  const KeptView* typical = nullptr;
  std::size_t item = 0;
  for (const KeptView& view : model.placed.views) {
    if (view.surface == &plane && !model.plan.items.brief(item).failure) {
      surface.photos.push_back(
          {view.photo, projector_of(view.whole(model.survey()), surface.number), item});
      if (view.sees_front() == front) typical = &view;
    }
    ++item;
  }
  return typical;
}

}  // namespace

ModelSurface plane_model(const ModelJob& model, int plane) {
  const PlaneSurface& fitted = model.placed.planes[plane];
  const std::optional<SurfaceLayout>& layout = model.placed.layouts[plane];
  ModelSurface surface{fitted.settings, "plane", plane};
  surface.roughness = 3 * fitted.mean.rms;
  surface.mesh = surface.occluder =
      mesh_on(fitted.plane(), known_rings(fitted, layout, model.survey()));
  if (fitted.relief_warning && !fitted.settings.relief)
    surface.warnings.push_back(*fitted.relief_warning);
  if (!layout) return surface;

  std::vector<Outline> rings = layout->holes;
  rings.insert(rings.begin(), layout->perimeter);
  surface.mesh = mesh_on(fitted.plane(), rings);
  const bool front = layout->front_views >= layout->back_views;
  const KeptView* typical = take_photos(model, fitted, front, surface);
  if (typical == nullptr || !surface.mesh) return surface;
  const ImageGrid grid = place_view(typical->whole(model.survey()), *layout).grid;
  surface.grid = grid;
  surface.pixel_size = layout->pixel_size;
  surface.chart = orthographic_chart({{plane, surface.mesh}}, view_grid_of(grid));
  surface.described = *layout->described[front];
  return surface;
}

}  // namespace recto
