#include "pipeline/job/view_settings.hpp"

#include <algorithm>

#include "host/base/text.hpp"
#include "pipeline/job/job_table.hpp"

namespace recto {
namespace {

OverlaySettings read_overlay(const JobTable& table) {
  table.allow_only({"lines", "colour", "width", "behind", "scale_bar"});
  OverlaySettings overlay{.lines = table.paths("lines"), .behind = table.positive("behind")};
  set_if_given(overlay.colour, table.colour("colour"));
  set_if_given(overlay.width_px, table.positive("width"));
  set_if_given(overlay.has_scale_bar, table.flag("scale_bar"));
  return overlay;
}

void read_orthophoto(const JobTable& table, const JobHeader& job, ViewSettings& view) {
  table.require("direction", "[0, 1, 0]");
  set_if_given(view.direction, table.direction("direction"));
  view.up = table.direction("up").value_or(job.up);
  if (const auto range = table.numbers("depth")) {
    if (range->size() != 2 || range->front() >= range->back()) {
      throw Error(
          table.location("depth"), "\"depth\" must be two rising numbers",
          "They are the nearest and the farthest coordinate along `direction`: with direction "
          "= [0, -1, 0], depth = [-8, -2] shows what lies between Y = 8 and Y = 2.");
    }
    view.depth = {range->front(), range->back()};
  }
  view.bounds = table.numbers("bounds");
  if (view.bounds && view.bounds->size() != 6) {
    throw Error(
        table.location("bounds"), "\"bounds\" must be six numbers",
        "They are X, Y and Z of two opposite corners of a box, which the image then frames.");
  }
  view.epsg = table.integer("epsg", 1024, 32766);
}

// Whether it shows a layer, or a surface that takes drawings.
bool is_thematic(const ViewSettings& view, std::span<const SurfaceSettings> surfaces,
                 std::span<const LayerSettings> layers) {
  const auto is_listed = [&](const auto& shown) {
    return std::ranges::count(view.surfaces.names, composed(shown.name), composed) > 0;
  };
  return std::ranges::any_of(layers, is_listed) ||
         std::ranges::any_of(surfaces, [&](const SurfaceSettings& surface) {
           const bool is_shown =
               view.surfaces.empty() ? !view.unrolled || surface.revolution : is_listed(surface);
           return is_shown && !surface.drawings.empty();
         });
}

}  // namespace

ViewSettings read_view(const JobTable& table, const JobTable& root, const JobHeader& job,
                       std::span<const SurfaceSettings> surfaces,
                       std::span<const LayerSettings> layers) {
  ViewSettings view;
  if (table.keyword("kind", {"ortho", "unrolled"}) == "unrolled") {
    // It has no use for a direction, but a job may well keep that line.
    table.allow_only(
        {"name", "kind", "surfaces", "pixel_size", "texture", "overlay", "direction", "layout"});
    view.unrolled = table
                        .choice<UnrolledLayout>("layout", {{"rectangle", UnrolledLayout::rectangle},
                                                           {"fan", UnrolledLayout::fan}})
                        .value_or(UnrolledLayout::rectangle);
  } else {
    table.allow_only({"name", "kind", "surfaces", "pixel_size", "texture", "direction", "up",
                      "depth", "bounds", "overlay", "epsg"});
    read_orthophoto(table, job, view);
  }
  view.surfaces = table.listed("surfaces");
  // It takes its sources as its surfaces have them, and can only choose among them.
  table.table("texture").allow_only(
      {"equalise", "reference", "outvote", "max_angle", "maps", "photos"});
  view.image = {.place = table.place(),
                .name = table.required_text("name", "south-elevation"),
                .pixel_size = table.positive("pixel_size"),
                .mosaic = true,
                .texture = read_texture(root, table, is_thematic(view, surfaces, layers))};
  if (table.has("overlay")) view.overlay = read_overlay(table.table("overlay"));
  return view;
}

}  // namespace recto
