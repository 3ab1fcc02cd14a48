#include "pipeline/job/surface_settings.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <charconv>

#include "host/base/text.hpp"
#include "pipeline/job/job_table.hpp"

namespace recto {
namespace {

// Exactly `count` numbers, if the key is there.
std::optional<std::vector<double>> counted_numbers(const JobTable& table, std::string_view key,
                                                   std::size_t count, std::string_view meaning) {
  std::optional<std::vector<double>> values = table.numbers(key);
  if (values && values->size() != count) {
    throw Error(table.location(key), fmt::format("\"{}\" must be {} numbers", key, count),
                fmt::format("They are {}.", meaning));
  }
  return values;
}

std::optional<std::array<double, 2>> two_numbers(const JobTable& table, std::string_view key,
                                                 std::string_view meaning) {
  const auto values = counted_numbers(table, key, 2, meaning);
  return values ? std::optional(std::array{values->front(), values->back()}) : std::nullopt;
}

RevolutionGivens read_givens(const JobTable& table, const JobHeader& job) {
  const std::optional<std::vector<double>> radii = table.numbers("radii");
  RevolutionGivens givens{.radius = table.positive("radius"), .up = Eigen::Vector3d(job.up.data())};
  givens.kind = table
                    .choice<RevolutionKind>("shape", {{"cylinder", RevolutionKind::cylinder},
                                                      {"cone", RevolutionKind::cone},
                                                      {"dome", RevolutionKind::dome},
                                                      {"profile", RevolutionKind::profile}})
                    .value_or(RevolutionKind::cylinder);
  if (const auto xyz = counted_numbers(table, "origin", 3, "X, Y and Z"))
    givens.origin = Eigen::Vector3d(xyz->data());
  if (const auto axis = table.direction("axis")) givens.direction = Eigen::Vector3d(axis->data());
  if (givens.kind == RevolutionKind::profile) table.require("radii", "[0.5, 0.45, 0.6]");
  if (givens.radius && (radii || givens.kind == RevolutionKind::cone)) {
    throw Error(table.location("radius"), "this shape has more than one radius",
                "Give `radii` and `heights`, one of each for each level.");
  }
  if (!radii) return givens;

  table.require("heights", "[0, 2, 2.3]");
  const auto heights =
      counted_numbers(table, "heights", radii->size(), "one for each of the radii");
  if (radii->size() < 2 || std::ranges::min(*radii) < 0) {
    throw Error(table.location("radii"), "\"radii\" must be two or more lengths",
                "List the profile's radii from the bottom up.");
  }
  givens.kind = RevolutionKind::profile;
  for (std::size_t i = 0; heights && i < radii->size(); ++i)
    givens.profile.push_back({(*radii)[i], (*heights)[i]});
  if (givens.profile.front().height > givens.profile.back().height)
    std::ranges::reverse(givens.profile);
  return givens;
}

SilhouetteSettings read_silhouette(const JobTable& table) {
  table.allow_only({"photo", "heights", "pixels", "angle"});
  table.require("heights", "[0, 2.5]");
  const auto heights = two_numbers(table, "heights", "the two levels");
  counted_numbers(table, "pixels", 8, "x and y of the left and the right end at each level");
  return {read_drawn_pixels(table, "column.jpg"), heights.value(), table.number("angle")};
}

RevolutionSettings read_revolution(const JobTable& table, const JobHeader& job) {
  RevolutionSettings shape{
      .givens = read_givens(table, job),
      .angles_deg = two_numbers(table, "angles", "the first and last, in degrees"),
      .is_inside = table.choice<bool>("side", {{"inside", true}, {"outside", false}})};
  if (const auto [first, last] = shape.angles_deg.value_or(std::array{0.0, 360.0});
      last <= first || last - first > 360) {
    throw Error(table.location("angles"), "\"angles\" must rise, by at most 360 degrees",
                "For example: angles = [-90, 90]");
  }
  if (shape.givens.profile.empty())
    shape.heights = two_numbers(table, "heights", "the lowest and highest along the axis");
  for (const JobTable& outline : table.tables("outline"))
    shape.outlines.push_back(read_silhouette(outline));
  return shape;
}

OutlineSettings read_outline(const JobTable& table, const char* example_if_required) {
  OutlineSettings outline{table.location(), table.listed("perimeter")};
  const JobTable drawn = table.table("drawn_perimeter");
  if (!drawn.exists()) {
    if (example_if_required != nullptr) table.require("perimeter", example_if_required);
    return outline;
  }
  if (table.has("perimeter")) {
    throw Error(table.location("drawn_perimeter"), "there is both a `perimeter` and a drawn one",
                "Remove one of the two keys.");
  }
  drawn.allow_only({"photo", "pixels"});
  outline.drawn = read_drawn_pixels(drawn);
  return outline;
}

// Without photos there is nothing to draw on, and no default for the perimeter.
std::vector<OutlineSettings> read_outlines(const JobTable& table, bool takes_photos) {
  std::vector outlines{read_outline(table, takes_photos ? nullptr : R"(["1", "2", "3", "4"])")};
  for (const JobTable& hole : table.tables("hole")) {
    takes_photos ? hole.allow_only({"perimeter", "drawn_perimeter"})
                 : hole.allow_only({"perimeter"});
    outlines.push_back(read_outline(hole, R"(["5", "6", "7", "8"])"));
  }
  return outlines;
}

void read_tolerance(const JobTable& table, SurfaceSettings& surface) {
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

std::optional<ReliefSettings> read_relief(const JobTable& table, bool takes_photos) {
  for (const char* key : {"relief_range", "horizontal_sections", "vertical_sections"}) {
    if (table.has(key)) table.require("relief", "\"photos\"");
  }
  const std::optional<std::vector<std::string>> names = table.texts("relief");
  if (!names) return std::nullopt;
  const auto is_photos = [](const std::string& name) { return folded(name) == "photos"; };
  const bool is_from_photos = std::ranges::any_of(*names, is_photos);
  if (names->empty() || (is_from_photos && names->size() > 1)) {
    throw Error(table.location("relief"), "\"relief\" comes from the photos or from scans",
                R"(Write relief = "photos", or list point clouds: relief = ["a.e57", "b.e57"])");
  }
  if (!takes_photos || table.flag("mosaic") == false) {
    throw Error(table.location("relief"), "a relief needs a surface that joins its photos",
                "Remove `mosaic`, `textured` and `drawing` from this surface, or else `relief`.");
  }
  ReliefSettings relief{
      is_from_photos ? std::vector<std::filesystem::path>() : table.paths("relief"),
      two_numbers(table, "relief_range", "the lowest and the highest height"),
      table.numbers("horizontal_sections"), table.numbers("vertical_sections")};
  if (relief.range && !(relief.range->front() < relief.range->back())) {
    throw Error(
        table.location("relief_range"), "\"relief_range\" must rise",
        "It runs from behind the surface to before it, for example: relief_range = [-2, 1]");
  }
  return relief;
}

void allow_keys_of(const std::string& kind, bool takes_photos, const JobTable& table) {
  if (kind == "mesh") {
    table.allow_only({"name", "kind", "mesh", "group", "orient_by", "pixel_size", "mosaic",
                      "tolerance", "textured", "texture", "drawing"});
  } else if (kind == "revolution") {
    table.allow_only({"name",
                      "kind",
                      "group",
                      "orient_by",
                      "pixel_size",
                      "mosaic",
                      "tolerance",
                      "textured",
                      "texture",
                      "drawing",
                      "shape",
                      "origin",
                      "axis",
                      "radius",
                      "radii",
                      "heights",
                      "angles",
                      "side",
                      "outline",
                      "relief",
                      "relief_range",
                      "horizontal_sections",
                      "vertical_sections"});
  } else if (takes_photos) {
    table.allow_only({"name", "kind", "group", "pixel_size", "perimeter", "drawn_perimeter", "hole",
                      "margin", "mosaic", "tolerance", "textured", "texture", "drawing", "relief",
                      "relief_range", "horizontal_sections", "vertical_sections"});
  } else {
    table.allow_only(
        {"name", "kind", "perimeter", "hole", "pixel_size", "textured", "texture", "drawing"});
  }
}

}  // namespace

SurfaceSettings read_surface(const JobTable& table, const JobTable& root, const JobHeader& job) {
  const std::string kind = table.keyword("kind", {"plane", "mesh", "revolution"}).value_or("plane");
  SurfaceSettings surface{.place = table.place(),
                          .is_textured = table.flag("textured").value_or(true)};
  surface.takes_photos = surface.is_textured && !table.has("drawing");
  allow_keys_of(kind, surface.takes_photos, table);
  surface.relief = read_relief(table, surface.takes_photos);
  surface.mosaic =
      table.flag("mosaic").value_or(kind != "plane") || !surface.takes_photos || surface.relief;
  surface.pixel_size = table.positive("pixel_size");
  surface.margin = table.number("margin");
  if (surface.margin.value_or(0) < 0) {
    throw Error(table.location("margin"), "`margin` is negative",
                "Give a length of 0 or more, or a perimeter to cut the image smaller.");
  }
  if (const auto group = table.text("group")) surface.group = composed(*group);
  surface.name = table.text("name").value_or(surface.group.value_or(kind));
  surface.orient_by = table.listed("orient_by");
  read_tolerance(table, surface);
  surface.drawings = read_drawings(table);
  surface.texture = read_texture(root, table, !surface.drawings.empty());
  if (kind == "mesh") surface.mesh = table.resolve(table.required_text("mesh", "model.obj"));
  if (kind == "revolution") surface.revolution = read_revolution(table, job);
  if (kind == "plane") surface.outlines = read_outlines(table, surface.takes_photos);
  return surface;
}

LayerSettings read_layer(const JobTable& table, const JobTable& root) {
  table.allow_only({"name", "surface", "copies", "drawing", "texture"});
  LayerSettings layer{table.place(),         table.required_text("name", "phases"),
                      table.text("surface"), read_texture(root, table, true),
                      read_drawings(table),  table.listed("copies")};
  if (layer.drawings.empty() && !layer.texture.names_own_photos)
    table.require("copies", "\"coloured\"");
  return layer;
}

}  // namespace recto
