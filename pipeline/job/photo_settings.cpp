#include "pipeline/job/photo_settings.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "host/io/image/photo_reader.hpp"
#include "pipeline/job/job_table.hpp"

namespace recto {
namespace {

ControlSettings read_control(const JobTable& table, bool needs_points, bool needs_marks) {
  table.allow_only(
      {"points", "marks", "groups", "pixel_origin", "pixel_grid", "line", "distance", "origin"});
  return {.place = table.place(),
          .points = table.path("points").value_or(""),
          .marks = table.path("marks").value_or(""),
          .needs_points = needs_points,
          .needs_marks = needs_marks,
          .groups = table.path("groups"),
          .origin = table.choice<PixelOrigin>("pixel_origin", {{"centre", PixelOrigin::centre},
                                                               {"center", PixelOrigin::centre},
                                                               {"corner", PixelOrigin::corner}}),
          .grid = table.choice<PixelGrid>(
              "pixel_grid", {{"upright", PixelGrid::upright}, {"stored", PixelGrid::stored}})};
}

LensSettings read_lens(const JobTable& table) {
  table.allow_only({"model", "file"});
  const auto policy = table.choice<LensPolicy>("model", {{"auto", LensPolicy::automatic},
                                                         {"none", LensPolicy::none},
                                                         {"estimate", LensPolicy::estimate}});
  LensSettings lens{table.place(), policy.value_or(LensPolicy::automatic), table.paths("file")};
  if (!lens.files.empty() && lens.policy != LensPolicy::automatic) {
    throw Error(table.location("model"), "`model` contradicts the known lenses in `file`",
                "Remove one of the two keys.");
  }
  return lens;
}

}  // namespace

bool PhotoSettings::has_mosaics_or_models() const {
  return !views.empty() || std::ranges::any_of(surfaces, [](const SurfaceSettings& surface) {
    return surface.mosaic || !surface.is_photo_plane();
  });
}

ArchiveSettings read_archive(const JobTable& root) {
  const JobTable table = root.table("photos");
  table.allow_only({"files", "cameras", "max_pixels"});
  const double max_pixels = table.positive("max_pixels").value_or(ReadOptions().max_pixels);
  ArchiveSettings archive{table.place(), table.listed("files"),
                          static_cast<std::uint64_t>(std::min(max_pixels, 1e18)),
                          table.paths("cameras")};
  if (archive.files.empty()) archive.files.names = {"photos"};
  for (const auto& owners : {root.tables("surface"), root.tables("layer"), std::vector{root}}) {
    for (const JobTable& owner : owners)
      archive.masks.push_back(owner.table("texture").listed("masks"));
  }
  return archive;
}

std::optional<PhotoSettings> read_photo_settings(const JobTable& root, const JobHeader& job) {
  const std::array tables{"photos",  "control", "align", "target", "lens",
                          "surface", "texture", "layer", "view",   "block"};
  if (std::ranges::none_of(tables, [&](const char* key) { return root.has(key); }))
    return std::nullopt;
  PhotoSettings settings{.archive = read_archive(root),
                         .lens = read_lens(root.table("lens")),
                         .block = read_block(root),
                         .has_texture_table = root.has("texture")};
  const bool has_default_planes = !root.has("surface") && !settings.block;
  bool needs_marks = settings.needs_photos = has_default_planes, has_planes = has_default_planes;
  for (const JobTable& table : root.tables("surface")) {
    const SurfaceSettings& surface = settings.surfaces.emplace_back(read_surface(table, root, job));
    settings.needs_photos |= surface.takes_photos;
    needs_marks |= surface.takes_photos && !table.has("outline");
    has_planes |= surface.is_photo_plane();
  }
  settings.placing = read_placing_settings(root);
  const auto& [align, target, shape] = settings.placing;
  const bool has_cameras = !settings.archive.cameras.empty();
  const bool has_own_points = shape || (target && target->is_board());
  bool needs_points = !has_own_points && (has_cameras ? has_planes : needs_marks);
  needs_marks &= align || (!has_cameras && !root.has("target"));
  if (settings.block) {
    settings.needs_photos = true, needs_points = false;
    needs_marks = settings.block->tape || (!settings.block->finds_ties && !has_cameras);
  }
  settings.control = read_control(root.table("control"), needs_points, needs_marks);
  if (has_default_planes) {
    settings.default_plane = {.place = shape ? shape->place : settings.control.place,
                              .name = "plane",
                              .texture = read_texture(root, root.table("control"), false)};
  }
  for (const JobTable& table : root.tables("layer"))
    settings.layers.push_back(read_layer(table, root));
  for (const JobTable& table : root.tables("view"))
    settings.views.push_back(read_view(table, root, job, settings.surfaces, settings.layers));
  if (shape && (settings.surfaces.size() > 1 || settings.has_mosaics_or_models())) {
    throw Error(shape->place.location(),
                "without a survey, each photo gives one image of one plane",
                "Keep one [[surface]], of kind \"plane\", with no mosaic and no views.");
  }
  if (has_default_planes || !settings.surfaces.empty()) return settings;
  for (const char* key : {"view", "layer"}) {
    if (root.tables(key).empty()) continue;
    throw Error(root.location(key), fmt::format("the job has a {}, but no surface for it", key),
                fmt::format("Add a [[surface]], or remove the [[{}]].", key));
  }
  return settings.block ? std::optional(std::move(settings)) : std::nullopt;
}

}  // namespace recto
