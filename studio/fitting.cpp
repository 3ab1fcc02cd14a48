#include "studio/fitting.hpp"

#include <fmt/format.h>

#include "host/geometry/homography.hpp"
#include "pipeline/block/orient_block.hpp"
#include "pipeline/models/orientation.hpp"
#include "pipeline/models/surface_kinds.hpp"
#include "pipeline/planes/marked_shape.hpp"
#include "pipeline/planes/orient_on_planes.hpp"
#include "pipeline/planes/plan_planes.hpp"
#include "pipeline/results/photo_result.hpp"
#include "studio/http.hpp"

namespace recto::studio {
namespace {

ToPhoto through_plane(const Plane& plane, const Camera& mapping) {
  return [=](const Eigen::Vector3d& point) -> std::optional<Eigen::Vector2d> {
    const PhotoPoint shown = mapping.project(plane.to_plane(point));
    return shown.in_front && shown.unfolded ? std::optional(shown.px) : std::nullopt;
  };
}

ToPhoto through_camera(const Camera& camera) {
  return [=](const Eigen::Vector3d& point) { return pixel_of(camera, point); };
}

// Only for finding the next points, while the marks are too few for a run: check points take part,
// and a lens is assumed.
ToPhoto rough_guide(const FittedSurface& surface, const Photo& photo, const Survey& survey) {
  std::vector<PlaneMatch> on_plane;
  std::vector<SpaceMatch> in_space;
  for (const auto& [point, px] : photo.marks) {
    if (!surface.roles.contains(point)) continue;
    in_space.push_back({survey.positions[point], px, point});
    if (surface.plane)
      on_plane.push_back({surface.plane->to_plane(survey.positions[point]), px, point});
  }
  if (in_space.size() < 4) return {};
  if (surface.plane) {
    if (find_degeneracy(on_plane)) return {};
    const std::optional<HomographyFit> fit = fit_homography(on_plane);
    return fit ? through_plane(*surface.plane, fit->view.camera) : ToPhoto();
  }
  const int width = photo.info.width, height = photo.info.height;
  const double usual = nominal_focal_px(photo.info).value_or(std::hypot(width, height));
  Resection best;
  for (const double factor : {1.0, 0.5, 0.7, 1.4, 2.0}) {
    const Lens<double> lens{factor * usual, factor * usual, (width - 1) / 2.0, (height - 1) / 2.0};
    Resection fit = resect_with_known_lens(in_space, lens, width, height);
    if (fit.camera && (!best.camera || fit.rms_px < best.rms_px)) best = std::move(fit);
  }
  return best.camera ? through_camera(*best.camera) : ToPhoto();
}

// In short steps, since the lens bends its edges.
std::vector<Eigen::Vector2d> ring_in_photo(const Polyline& ring, const ToPhoto& to_photo) {
  constexpr int steps = 16;
  std::vector<Eigen::Vector2d> pixels;
  for (std::size_t i = 0; i < ring.size() * steps; ++i) {
    const Eigen::Vector3d &from = ring[i / steps], &to = ring[(i / steps + 1) % ring.size()];
    const auto px = to_photo(from + (to - from) * (double(i % steps) / steps));
    if (px) pixels.push_back(*px);
  }
  return pixels;
}

PhotoOnSurface on_plane(const SurfaceView& view, const SurfaceLayout& layout) {
  return {.to_photo = through_plane(view.surface->plane(), view.mapping()),
          .placement = place_view(view, layout),
          .resolved_size = resolved_size(view)};
}

std::vector<Polyline> rings_of(const Plane& plane, const SurfaceLayout& layout) {
  std::vector<Outline> outlines = layout.holes;
  outlines.insert(outlines.begin(), layout.perimeter);
  std::vector<Polyline> rings;
  for (const Outline& outline : outlines) {
    Polyline& ring = rings.emplace_back();
    for (const Eigen::Vector2d& corner : outline) ring.push_back(plane.to_world(corner));
  }
  return rings;
}

}  // namespace

Fitting::Fitting(const Snapshot& snapshot) : revision(snapshot.revision) {
  try {
    Job job = read_job(snapshot.root());
    if (job.photos && job.photos->block && job.photos->block->tape)
      unplaced_ = set_aside_unplaced(*job.photos->block->tape, snapshot);
    plan_.planning.ties = Planning::Ties::use_kept;
    if (job.photos) plan_photos(in_block_units(std::move(job)));
  } catch (const std::runtime_error& failure) {
    error = failure.what();
  }
  for (std::size_t i = 0; i < plan_.items.size(); ++i) {
    const PlannedItem& item = plan_.items.edit(i);
    if (const auto* result = item.findings.result.get<PhotoResult>())
      items_by_photo[result->photo].push_back(&item);
  }
  if (!has_own_planes()) return;
  // A photo whose lines and distances are still being drawn has not failed.
  for (const Photo& photo : oriented_->photos) {
    const auto items = items_by_photo.find(photo.name);
    const bool has_failed = items != items_by_photo.end() && items->second[0]->failure;
    if (!has_failed || photo.failure || photo.marks.empty()) continue;
    const ViewSoFar so_far = view_so_far(photo, *oriented_);
    if ((so_far.shape && so_far.is_guessed) || !MarkedShape(photo, *oriented_).is_enough())
      items_by_photo.erase(items);
  }
}

void Fitting::plan_photos(const Job& job) {
  for (const ViewSettings& view : job.photos.value().views) {
    if (view.overlay) overlay_files_.insert(view.overlay->lines.begin(), view.overlay->lines.end());
  }
  oriented_ = orient_on_planes(job, plan_);
  const std::optional<ShapeSettings>& shape = oriented_->settings.placing.shape;
  if (shape && shape_fault(*shape)) return;
  plan_planes(oriented_, plan_);
  if (oriented_->block) rays_ = TieRays(*oriented_);
  if (!shape) take_surfaces({job, *oriented_, plan_});
  plan_unusable_photos(*oriented_, plan_);
}

const Photo* Fitting::photo_named(const std::string& name) const {
  if (!oriented_) return nullptr;
  const auto photo = std::ranges::find(oriented_->photos, name, &Photo::name);
  return photo == oriented_->photos.end() ? nullptr : &*photo;
}

// The first step of plan_models(). Atlases and views change no fit, and would take seconds.
void Fitting::take_surfaces(const ModelJob& model) {
  for (int i = 0; i < std::ssize(model.placed.planes); ++i) take_plane(model, i);

  const std::vector<ModelSurface> defined = define_surfaces(model);
  for (const ModelSurface& surface : defined) {
    if (const std::optional<int> other = surface.yields_to)
      surfaces_[surface.number].yields_to = defined[*other].settings.name;
    if (surface.kind == "plane") continue;
    const SurfaceSettings& settings = surface.settings;
    FittedSurface& fitted =
        surfaces_.emplace_back(FittedSurface{.name = settings.name,
                                             .roles = members_of(settings, model.survey()),
                                             .mesh = surface.mesh,
                                             .revolution = surface.revolution});
    for (const SurfacePhoto& placed : surface.photos) {
      const Camera& camera = placed.projector.camera;
      fitted.photos[placed.photo->name] = {through_camera(camera), camera};
    }
  }
}

void Fitting::take_plane(const ModelJob& model, int index) {
  const PlaneSurface& plane = model.placed.planes[index];
  const std::optional<SurfaceLayout>& layout = model.placed.layouts[index];
  FittedSurface& fitted =
      surfaces_.emplace_back(FittedSurface{plane.settings.name, plane.roles, plane.plane()});
  if (!layout) return;
  fitted.is_default_box = layout->is_default_box;
  fitted.rings = rings_of(plane.plane(), *layout);
  fitted.mesh = polygon_mesh(fitted.rings);
  for (const KeptView& kept : model.placed.views) {
    if (kept.surface != &plane || kept.failure) continue;
    fitted.photos[kept.photo->name] = on_plane(kept.whole(model.survey()), *layout);
  }
}

Sight Fitting::sight_of(const Camera& camera) const {
  SurfaceMeshes meshes;
  for (const FittedSurface& surface : surfaces_) {
    if (surface.mesh && !surface.is_default_box) meshes.emplace(int(meshes.size()), surface.mesh);
  }
  return {camera, meshes, centre_of(camera)};
}

std::vector<PredictedMark> Fitting::predictions(const FittedSurface& surface,
                                                const PhotoOnSurface& placed,
                                                const Photo& photo) const {
  const Survey& survey = oriented_->survey;
  // How far a point may lie from a plane, or behind a mesh, and still be on it.
  const double reach = 0.02 * survey.object_size;
  const auto sight = placed.camera ? std::optional(sight_of(*placed.camera)) : std::nullopt;
  std::vector<PredictedMark> predicted;
  for (int point = 0; point < std::ssize(survey.ids); ++point) {
    if (!survey.has_position(point)) continue;
    const Eigen::Vector3d& position = survey.positions[point];
    const bool is_off_plane = surface.plane && std::abs(surface.plane->distance(position)) > reach;
    if (is_off_plane && !surface.roles.contains(point)) continue;
    if (sight && placed.camera) {
      const Eigen::Vector3d to_eye = (centre_of(*placed.camera) - position).normalized();
      if (!sight->shows(position + reach * to_eye)) continue;
    }
    if (const auto px = placed.to_photo(position); px && photo.frame().contains(*px)) {
      predicted.push_back({survey.ids[point], px->x(), px->y()});
    }
  }
  return predicted;
}

SurfaceInPhoto Fitting::own_plane_of(const Photo& photo) const {
  const auto [shape, is_guessed] = view_so_far(photo, *oriented_);
  SurfaceInPhoto shown{.name = oriented_->planes[0].settings.name,
                       .is_rough = !shape || is_guessed};
  for (const auto& [point, px] : marks_carried_over(photo, *oriented_))
    shown.predicted.push_back({oriented_->survey.ids[point], px.x(), px.y()});
  if (!shape) return shown;
  const SurfaceLayout& layout = shape->placed->layout.value();
  const PhotoOnSurface placed = on_plane(shape->placed->view, layout);
  shown.placement = placed.placement;
  for (const Polyline& ring : rings_of(shape->surface.plane(), layout))
    shown.rings.push_back(ring_in_photo(ring, placed.to_photo));
  return shown;
}

std::vector<SurfaceInPhoto> Fitting::surfaces_in(const std::string& name) const {
  const Photo* photo = photo_named(name);
  if (photo == nullptr) return {};
  if (has_own_planes()) return {own_plane_of(*photo)};
  std::vector<SurfaceInPhoto> shown;
  for (const FittedSurface& surface : surfaces_) {
    const bool is_rough = !surface.photos.contains(name);
    const PhotoOnSurface placed =
        is_rough ? PhotoOnSurface{rough_guide(surface, *photo, oriented_->survey)}
                 : surface.photos.at(name);
    if (!placed.to_photo) continue;
    shown.push_back({surface.name,
                     is_rough,
                     placed.camera.has_value(),
                     predictions(surface, placed, *photo),
                     {},
                     placed.placement});
    for (const Polyline& ring : surface.rings)
      shown.back().rings.push_back(ring_in_photo(ring, placed.to_photo));
  }
  return shown;
}

std::optional<BlockInPhoto> Fitting::block_in(const std::string& name) const {
  const Photo* photo = photo_named(name);
  if (photo == nullptr || !oriented_->settings.block) return std::nullopt;
  const std::optional<PlannedItem>& item = oriented_->block;
  if (!item)
    return BlockInPhoto{.summary = "Run the job once, to find the ties between its photos."};
  BlockInPhoto block{photo->block_error.has_value(), item->findings.summary,
                     item->failure ? item->failure : std::optional<std::string>(photo->untied),
                     item->findings.warnings};
  block.rays = rays_.in(*photo);
  if (const Boxed<Camera>& camera = photo->camera)
    block.predicted = predictions({}, {through_camera(*camera), camera}, *photo);
  return block;
}

std::optional<TapeInPhoto> Fitting::tape_in(const std::string& name) const {
  const Photo* photo = photo_named(name);
  if (photo != nullptr && has_own_planes()) return tape_in_photo(*photo, *oriented_);
  if (photo == nullptr || !unplaced_) return std::nullopt;
  TapeInPhoto tape = oriented_->block ? tape_in_block(*oriented_->block) : TapeInPhoto();
  tape.unplaced.assign(unplaced_->begin(), unplaced_->end());
  return tape;
}

PhotoOnSurface Fitting::placed(const std::string& photo, const std::string& surface) const {
  if (const Photo* own = has_own_planes() ? photo_named(photo) : nullptr) {
    if (const auto shape = view_so_far(*own, *oriented_).shape)
      return on_plane(shape->placed->view, shape->placed->layout.value());
  }
  const auto fitted = std::ranges::find(surfaces_, surface, &FittedSurface::name);
  if (fitted == surfaces_.end() || !fitted->photos.contains(photo)) {
    throw HttpError(404, fmt::format("{} is not fitted to \"{}\"", photo, surface),
                    "Mark more of its control points.");
  }
  return fitted->photos.at(photo);
}

}  // namespace recto::studio
