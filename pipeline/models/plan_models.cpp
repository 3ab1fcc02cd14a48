#include "pipeline/models/plan_models.hpp"

#include <fmt/core.h>

#include "host/base/text.hpp"
#include "pipeline/models/chart_sides.hpp"
#include "pipeline/models/model_items.hpp"
#include "pipeline/models/occlusion.hpp"
#include "pipeline/models/sources.hpp"
#include "pipeline/models/surface_kinds.hpp"
#include "pipeline/models/views.hpp"

namespace recto {
namespace {

bool has_models(const Job& job, const PlacedPhotos& placed) {
  const auto is_mosaic = [](const PlaneSurface& plane) { return plane.settings.mosaic; };
  return !placed.settings.other_surfaces.empty() || std::ranges::any_of(placed.planes, is_mosaic) ||
         job.root.has("view") || job.root.has("layer") || job.root.has("texture");
}

void add_layers(const ModelJob& model, std::vector<ModelSurface>& surfaces) {
  const std::size_t count = surfaces.size();
  for (const JobTable& table : model.job.root.tables("layer")) {
    table.allow_only({"name", "surface", "copies", "drawing", "texture"});
    table.require("name", "\"phases\"");
    if (count != 1) table.require("surface", "\"north-wall\"");
    if (!table.has("drawing") && !table.table("texture").has("photos"))
      table.require("copies", "\"coloured\"");
    ModelSurface layer = surface_named(std::span(surfaces).first(count),
                                       table.text("surface").value_or(surfaces[0].settings.name),
                                       table.location("surface"));
    layer.settings.table = table;
    layer.settings.name = table.text("name").value_or("");
    layer.settings.mosaic = layer.settings.is_textured = layer.is_thematic = true;
    model.plan.claim_name(layer.settings.name, table.location("name"));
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
  if (!surface.settings.table.has("drawing")) return resolved_in_space(surface);
  return to_two_digits(
      1 / surface.sources[0].projectors[0].camera.camera_from_world.row(0).head<3>().norm());
}

void give_sources_and_charts(const ModelJob& model, std::span<ModelSurface> surfaces,
                             const Viewpoints& viewpoints, std::size_t first_layer) {
  std::vector<TextureSettings> settings;
  std::set<const Photo*> sketches;  // What a layer names is not for the photographic surfaces.
  for (const ModelSurface& surface : surfaces) {
    const JobTable& table = surface.settings.table;
    settings.push_back(read_texture_settings(model, table, surface.is_thematic));
    if (settings.size() > first_layer && !table.has("copies") &&
        table.table("texture").has("photos")) {
      sketches.insert(settings.back().only.begin(), settings.back().only.end());
    }
  }
  const auto slack = std::make_shared<const SurfaceSlack>(slack_of_planes(surfaces));
  for (std::size_t i = 0; i < surfaces.size(); ++i) {
    ModelSurface& surface = surfaces[i];
    if (!surface.settings.is_textured) continue;
    if (surface.settings.table.has("drawing")) {
      surface.sources = drawing_sources(model, surface);
    } else {
      surface.sources = photo_sources(model, surface, settings[i], sketches, viewpoints);
      surface.left_out = unreadable_photos(model, surface, settings[i]);
    }
    for (RenderSource& source : surface.sources) source.slack = slack;
    if (surface.kind == "plane" || surface.sources.empty()) continue;
    surface.pixel_size =
        surface.settings.pixel_size ? *surface.settings.pixel_size : resolved_size_of(surface);
    surface.revolution ? unroll_revolution(model, surface, UnrolledLayout::rectangle)
                       : lay_out_mesh(model, surface, settings[i].page_side_px);
    tell_sides(model, {&surface, 1}, surface.chart);
  }
}

// Planes that only give single images need to be in space for one thing: to hide one another.
void test_single_images(const ModelJob& model) {
  if (model.placed.planes.size() < 2) return;
  ShortOfMarks none;
  std::vector<ModelSurface> planes = define_surfaces(model, none);
  for (ModelSurface& plane : planes) {
    if (!may_be_hidden(model, plane, planes)) plane.photos.clear();
  }
  test_planes_for_occlusion(model, planes, viewpoints_for_planes(model, planes));
}

// Returns all photos that have an item from here.
std::set<const Photo*> settle_unplaced_photos(const ModelJob& model, ShortOfMarks short_of_marks,
                                              std::size_t first_item) {
  std::set<std::string_view> names;
  for (std::size_t i = first_item; i < model.plan.items.size(); ++i) {
    const std::string_view name = model.plan.items[i].name;
    names.insert(name.substr(name.find('/') + 1));
  }
  std::set<const Photo*> with_items, on_planes;
  for (const Photo& photo : model.placed.photos) {
    if (names.contains(photo.name)) with_items.insert(&photo);
  }
  for (const SurfaceView& view : model.placed.views) on_planes.insert(view.photo);
  for (auto& [photo, item] : short_of_marks) {
    if (!on_planes.contains(photo) && with_items.insert(photo).second) {
      model.plan.items.push_back(std::move(item));
    } else {
      model.plan.notes.push_back(
          fmt::format("{} has no item: too few control points are marked.", item.name));
    }
  }
  return with_items;
}

}  // namespace

std::vector<ModelSurface> define_surfaces(const ModelJob& model, ShortOfMarks& short_of_marks) {
  std::vector<ModelSurface> surfaces;
  for (int plane = 0; plane < std::ssize(model.placed.planes); ++plane) {
    surfaces.push_back(plane_model(model, plane));
  }
  std::map<int, std::vector<Orientation>> orientations;
  for (const SurfaceSettings& settings : model.placed.settings.other_surfaces) {
    model.plan.claim_name(settings.name, settings.table.location("name"));
    const bool revolves = settings.kind == "revolution";
    ModelSurface surface{.settings = settings,
                         .kind = revolves ? "revolution" : "mesh",
                         .number = int(surfaces.size()),
                         .is_thematic = settings.table.has("drawing")};
    orientations[surface.number] = (revolves ? define_revolution : define_mesh)(model, surface);
    surfaces.push_back(std::move(surface));
  }
  for (const auto& [number, photos] : orientations) {
    place_in_space(model, photos, surfaces, surfaces[number], short_of_marks);
    for (SurfacePhoto& placed : surfaces[number].photos)
      placed.projector.eye = centre_of(placed.projector.camera);
  }
  allow_for_shared_walls(model, surfaces);
  return surfaces;
}

std::set<const Photo*> plan_models(const Job& job, const PlacedPhotos& placed, Plan& plan) {
  const ModelJob model{job, placed, plan};
  if (!has_models(job, placed)) {
    test_single_images(model);
    return {};
  }
  const std::size_t first_item = plan.items.size();
  ShortOfMarks short_of_marks;
  std::vector<ModelSurface> surfaces = define_surfaces(model, short_of_marks);
  std::set<const Photo*> with_items =
      settle_unplaced_photos(model, std::move(short_of_marks), first_item);
  const Viewpoints viewpoints = viewpoints_for_planes(model, surfaces);
  const std::size_t first_layer = surfaces.size();
  add_layers(model, surfaces);
  give_sources_and_charts(model, surfaces, viewpoints, first_layer);
  const std::span<const ModelSurface> without_layers = std::span(surfaces).first(first_layer);
  test_planes_for_occlusion(model, without_layers, viewpoints);

  const ModelItems items(model, without_layers);
  for (const ModelSurface& surface : surfaces) items.add(surface);
  for (const JobTable& table : job.root.tables("view")) {
    ModelSurface view = define_view(model, table, surfaces);
    view.settings.mosaic = true;
    tell_sides(model, without_layers, view.chart);
    if (view.grid) tell_margins(model, *view.grid, view.chart);
    items.add(view);
  }
  return with_items;
}

}  // namespace recto
