#include "pipeline/models/plan_models.hpp"

#include <fmt/core.h>

#include "host/base/text.hpp"
#include "pipeline/models/competing_planes.hpp"
#include "pipeline/models/model_items.hpp"
#include "pipeline/models/occlusion.hpp"
#include "pipeline/models/sources.hpp"
#include "pipeline/models/surface_kinds.hpp"
#include "pipeline/models/views.hpp"
#include "pipeline/planes/plan_planes.hpp"

namespace recto {
namespace {

void add_layers(const ModelJob& model, std::vector<ModelSurface>& surfaces) {
  const std::size_t count = surfaces.size();
  for (const LayerSettings& given : model.placed.settings.layers) {
    if (count != 1 && !given.surface) throw given.place.missing("surface", "\"north-wall\"");
    ModelSurface layer = surface_named(std::span(surfaces).first(count),
                                       given.surface.value_or(surfaces[0].settings.name),
                                       given.place.location("surface"));
    SurfaceSettings& own = layer.settings;
    std::tie(own.place, own.name, own.texture, own.drawings, own.copies) =
        std::tie(given.place, given.name, given.texture, given.drawings, given.copies);
    own.mosaic = own.is_textured = true;
    model.plan.claim_name(own.name, own.place.location("name"));
    surfaces.push_back(std::move(layer));
  }
}

// A plane on its own cannot be hidden, and its photos need no place in space.
Viewpoints viewpoints_for_planes(const ModelJob& model, std::span<const ModelSurface> surfaces) {
  if (surfaces.size() < 2) return {};
  Viewpoints viewpoints;
  std::set<const Photo*> lacking;
  for (const ModelSurface& surface : surfaces) {
    for (const SurfacePhoto& placed : surface.photos) {
      if (surface.kind != "plane") viewpoints.emplace(placed.photo, placed.projector.camera);
      lacking.insert(placed.photo);
    }
  }
  std::erase_if(lacking, [&](const Photo* photo) { return viewpoints.contains(photo); });
  viewpoints.merge(find_viewpoints(model, std::vector(lacking.begin(), lacking.end())));
  return viewpoints;
}

double resolved_size_of(const ModelSurface& surface) {
  if (surface.settings.drawings.empty()) return resolved_in_space(surface);
  return to_two_digits(
      1 / surface.sources[0].projectors[0].camera.camera_from_world.row(0).head<3>().norm());
}

void give_sources_and_charts(const ModelJob& model, std::span<ModelSurface> surfaces,
                             const Viewpoints& viewpoints) {
  std::set<const Photo*> sketches;  // What a layer names is not for the photographic surfaces.
  for (const LayerSettings& layer : model.placed.settings.layers) {
    if (layer.copies.empty() && layer.texture.names_own_photos)
      sketches.merge(photos_named(model, layer.texture.photos));
  }
  for (ModelSurface& surface : surfaces) {
    choose_blending(model, surface);
    if (!surface.settings.is_textured) continue;
    choose_sources(model, surface, sketches, viewpoints);
    if (surface.kind == "plane" || surface.sources.empty()) continue;
    surface.pixel_size =
        surface.settings.pixel_size ? *surface.settings.pixel_size : resolved_size_of(surface);
    surface.revolution ? unroll_revolution(model, surface, UnrolledLayout::rectangle)
                       : lay_out_mesh(model, surface);
    tell_sides(model, {&surface, 1}, surface.chart);
  }
}

// Planes that only give single images need to be in space for one thing: to hide one another.
void test_single_images(const ModelJob& model) {
  if (model.placed.planes.size() < 2) return;

  std::vector<ModelSurface> planes = define_surfaces(model);
  for (ModelSurface& plane : planes) {
    if (!may_be_hidden(model, plane, planes)) plane.photos.clear();
  }
  test_planes_for_occlusion(model, planes, viewpoints_for_planes(model, planes));
}

void settle_unplaced_photos(ShortOfMarks short_of_marks, Plan& plan) {
  if (short_of_marks.empty()) return;
  const std::set<std::string> placed = photos_with_items(plan);
  for (auto& [photo, item] : short_of_marks) {
    if (placed.contains(photo->name)) {
      plan.notes.push_back(
          fmt::format("{} has no item: too few control points are marked.", item.name));
    } else {
      plan.items.push_back(std::move(item));
    }
  }
}

}  // namespace

std::vector<ModelSurface> define_surfaces(const ModelJob& model) {
  std::vector<ModelSurface> surfaces;
  for (int plane = 0; plane < std::ssize(model.placed.planes); ++plane) {
    surfaces.push_back(plane_model(model, plane));
  }
  std::map<int, std::vector<Orientation>> orientations;
  for (const SurfaceSettings& settings : model.placed.settings.surfaces) {
    if (settings.is_photo_plane()) continue;
    model.plan.claim_name(settings.name, settings.place.location("name"));
    const bool revolves = settings.revolution.has_value();
    ModelSurface surface{.settings = settings,
                         .kind = revolves ? "revolution" : "mesh",
                         .number = int(surfaces.size())};
    orientations[surface.number] = (revolves ? define_revolution : define_mesh)(model, surface);
    surfaces.push_back(std::move(surface));
  }
  ShortOfMarks short_of_marks;
  for (const auto& [number, photos] : orientations) {
    place_in_space(model, photos, surfaces, surfaces[number], short_of_marks);
    for (SurfacePhoto& placed : surfaces[number].photos)
      placed.projector.eye = centre_of(placed.projector.camera);
  }
  settle_unplaced_photos(std::move(short_of_marks), model.plan);
  allow_for_shared_walls(model, surfaces);
  find_competing_planes(model, surfaces);
  return surfaces;
}

std::set<std::string> plan_models(const ModelJob& model) {
  const PhotoSettings& settings = model.placed.settings;
  if (settings.placing.shape) return {};
  if (!settings.has_mosaics_or_models() && settings.layers.empty() && !settings.has_texture_table) {
    test_single_images(model);
    return {};
  }
  std::vector<ModelSurface> surfaces = define_surfaces(model);
  std::set<std::string> yielding = settle_competing_planes(surfaces, model.plan);
  const Viewpoints viewpoints = viewpoints_for_planes(model, surfaces);
  const std::size_t first_layer = surfaces.size();
  add_layers(model, surfaces);
  give_sources_and_charts(model, surfaces, viewpoints);
  add_reliefs(model, surfaces, first_layer);
  const std::span<const ModelSurface> without_layers = std::span(surfaces).first(first_layer);
  const auto slack = std::make_shared<const SurfaceSlack>(slack_of_planes(without_layers));
  for (ModelSurface& surface : surfaces) {
    for (RenderSource& source : surface.sources) source.slack = slack;
  }
  test_planes_for_occlusion(model, without_layers, viewpoints);

  const ModelItems items(model, without_layers);
  for (const ModelSurface& surface : surfaces) items.add(surface);
  for (const ViewSettings& given : settings.views) {
    ModelSurface view = define_view(model, given, surfaces);
    tell_sides(model, without_layers, view.chart);
    if (view.grid) tell_margins(model, *view.grid, view.chart);
    items.add(view);
  }
  return yielding;
}

}  // namespace recto
