#include "pipeline/job/photo_settings.hpp"

#include <fmt/core.h>

#include <algorithm>

#include <charconv>
#include "host/base/text.hpp"
#include "host/io/image/photo_reader.hpp"
#include "pipeline/job/file_pattern.hpp"

namespace recto {
namespace {

std::vector<std::filesystem::path> paths_under(const JobTable& table, const char* key) {
  std::vector<std::filesystem::path> paths;
  for (const std::string& written : table.texts(key).value_or(std::vector<std::string>())) {
    paths.push_back(table.resolve(written));
  }
  return paths;
}

std::vector<std::filesystem::path> named_masks(const JobTable& root) {
  std::vector<JobTable> owners = root.tables("surface");
  std::ranges::move(root.tables("layer"), std::back_inserter(owners));
  owners.push_back(root);
  std::vector<std::filesystem::path> paths;
  for (const JobTable& owner : owners) {
    const JobTable table = owner.table("texture");
    for (const std::string& pattern : table.texts("masks").value_or(std::vector<std::string>())) {
      std::ranges::move(match_pattern(table.resolve(""), pattern).paths, std::back_inserter(paths));
    }
  }
  return paths;
}

std::filesystem::path table_file(const JobTable& table, const std::string& key, bool is_needed) {
  const std::filesystem::path usual = table.resolve(key + ".csv");
  if (std::error_code ignored; !table.has(key) && !std::filesystem::exists(usual, ignored)) {
    if (!is_needed) return {};
    throw Error(table.location(), fmt::format("the job names no table of {}", key),
                fmt::format("Photos are placed by surveyed points and their marks. Under "
                            "[control], add for example: {0} = \"{0}.csv\"",
                            key));
  }
  return table.path(key).value_or(usual);
}

ControlSettings read_control(const JobTable& table, bool needs_points, bool needs_marks) {
  table.allow_only({"points", "marks", "groups", "pixel_origin", "pixel_grid", "line", "distance"});
  return {.table = table,
          .points = table_file(table, "points", needs_points),
          .marks = table_file(table, "marks", needs_marks),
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
  LensSettings lens{table, policy.value_or(LensPolicy::automatic), paths_under(table, "file")};
  if (!lens.files.empty() && lens.policy != LensPolicy::automatic) {
    throw Error(table.location("model"), "`model` contradicts the known lenses in `file`",
                "Remove one of the two keys.");
  }
  return lens;
}

bool is_photo_plane(const SurfaceSettings& surface) {
  return surface.kind == "plane" && surface.takes_photos;
}

std::string surface_kind(const JobTable& table) {
  return table.keyword("kind", {"plane", "mesh", "revolution"}).value_or("plane");
}

void read_tolerance(SurfaceSettings& surface) {
  const JobTable& table = surface.table;
  if (!table.holds_text("tolerance")) {
    surface.tolerance = table.positive("tolerance");
    return;
  }
  const std::string text = table.text("tolerance").value_or("");
  double percent = 0;
  const std::string_view rest =
      std::from_chars(text.data(), text.data() + text.size(), percent).ptr;
  if ((rest != "%" && rest != " %") || !(percent > 0)) {
    throw Error(table.location("tolerance"), "\"tolerance\" must be a length or a percentage",
                R"(For example: tolerance = 0.005, or tolerance = "0.1%" of the object's size.)");
  }
  surface.tolerance_share = percent / 100;
}

SurfaceSettings read_surface(const JobTable& table) {
  SurfaceSettings surface{.table = table};
  surface.kind = surface_kind(table);
  surface.is_textured = table.flag("textured").value_or(true);
  surface.takes_photos = surface.is_textured && !table.has("drawing");
  if (is_photo_plane(surface)) {
    table.allow_only({"name", "kind", "group", "pixel_size", "perimeter", "drawn_perimeter", "hole",
                      "margin", "mosaic", "tolerance", "textured", "texture", "drawing"});
  }
  surface.mosaic = table.flag("mosaic").value_or(surface.kind != "plane") || !surface.takes_photos;
  surface.pixel_size = table.positive("pixel_size");
  surface.margin = table.number("margin");
  if (const auto group = table.text("group")) surface.group = composed(*group);
  surface.name = surface_name(table);
  if (surface.margin.value_or(0) < 0) {
    throw Error(table.location("margin"), "`margin` is negative",
                "Give a length of 0 or more, or a perimeter to cut the image smaller.");
  }
  read_tolerance(surface);
  return surface;
}

}  // namespace

std::string surface_name(const JobTable& table) {
  if (const auto name = table.text("name")) return *name;
  const std::optional<std::string> group = table.text("group");
  return group ? composed(*group) : surface_kind(table);
}

ArchiveSettings read_archive(const JobTable& root) {
  const JobTable table = root.table("photos");
  table.allow_only({"files", "cameras", "max_pixels"});
  const double max_pixels = table.positive("max_pixels").value_or(ReadOptions().max_pixels);
  return {table, table.texts("files").value_or(std::vector<std::string>{"photos"}),
          static_cast<std::uint64_t>(std::min(max_pixels, 1e18)), paths_under(table, "cameras"),
          named_masks(root)};
}

std::optional<PhotoSettings> read_photo_settings(const Job& job) {
  const JobTable& root = job.root;
  const std::array tables{"photos",  "control", "align", "target", "lens",
                          "surface", "texture", "layer", "view"};
  if (std::ranges::none_of(tables, [&](const char* key) { return root.has(key); })) {
    return std::nullopt;
  }
  PhotoSettings settings;
  settings.archive = read_archive(root);
  settings.lens = read_lens(root.table("lens"));
  bool needs_marks = settings.needs_photos = !root.has("surface");
  for (const JobTable& table : root.tables("surface")) {
    const SurfaceSettings surface = read_surface(table);
    settings.needs_photos |= surface.takes_photos;
    needs_marks |= surface.takes_photos && !table.has("outline");
    (is_photo_plane(surface) ? settings.surfaces : settings.other_surfaces).push_back(surface);
  }
  settings.placing = read_placing_settings(job);
  const auto& [align, target, shape] = settings.placing;
  const bool has_cameras = !settings.archive.cameras.empty();
  const bool has_planes = !settings.surfaces.empty() || !root.has("surface");
  const bool has_own_points = shape || (target && target->is_board());
  const bool needs_points = !has_own_points && (has_cameras ? has_planes : needs_marks);
  needs_marks &= align || (!has_cameras && !root.has("target"));
  settings.control = read_control(root.table("control"), needs_points, needs_marks);
  settings.archive.needs_cameras = settings.control.marks.empty() && !align && !target && !shape;
  return settings;
}

}  // namespace recto
