#include "pipeline/job/texture_settings.hpp"

#include "pipeline/job/job_table.hpp"

namespace recto {
namespace {

void read_texture_table(const JobTable& table, TextureSettings& texture) {
  table.allow_only({"equalise", "reference", "outvote", "max_angle", "maps", "masks", "mask",
                    "find_masks", "photos", "occlusion_tolerance", "page_size"});
  set_if_given(texture.equalisation,
               table.choice<Equalisation>("equalise", {{"overlaps", Equalisation::overlaps},
                                                       {"histogram", Equalisation::histogram},
                                                       {"off", Equalisation::off}}));
  set_if_given(texture.outvote, table.flag("outvote"));
  set_if_given(texture.maps, table.flag("maps"));
  set_if_given(texture.max_angle_deg, table.integer("max_angle", 1, 89));
  set_if_given(texture.page_side_px, table.integer("page_size", 64, 16384));
  set_if_given(texture.finds_masks, table.flag("find_masks"));
  set_if_given(texture.occlusion_tolerance, table.positive("occlusion_tolerance"));
  if (const auto name = table.text("reference"))
    texture.reference = {table.location("reference"), {*name}};
  if (table.has("masks")) texture.masks = table.listed("masks");
  if (table.has("photos")) texture.photos = table.listed("photos");
  for (const JobTable& mask : table.tables("mask")) {
    mask.allow_only({"photo", "pixels"});
    if (texture.drawn_masks.emplace_back(read_drawn_pixels(mask)).pixels.size() >= 3) continue;
    throw Error(mask.location("pixels"), "a mask needs three or more corners",
                "List x and y of each corner in turn.");
  }
}

}  // namespace

DrawnPixels read_drawn_pixels(const JobTable& table, std::string_view photo_example) {
  DrawnPixels drawn{table.place(), table.required_text("photo", photo_example)};
  table.require("pixels", "[120, 80, 900, 95, 880, 700, 110, 690]");
  const std::vector<double> values = table.numbers("pixels").value_or(std::vector<double>());
  if (values.size() % 2 != 0 || values.empty()) {
    throw Error(table.location("pixels"), "\"pixels\" must be pairs of numbers",
                "List x and y of each point in turn.");
  }
  for (std::size_t i = 0; i < values.size(); i += 2)
    drawn.pixels.emplace_back(values[i], values[i + 1]);
  return drawn;
}

TextureSettings read_texture(const JobTable& root, const JobTable& owner, bool is_thematic) {
  const JobTable shared = root.table("texture"), own = owner.table("texture");
  TextureSettings texture{.names_own_photos = own.has("photos")};
  read_texture_table(shared, texture);
  if (is_thematic) {
    texture.equalisation = Equalisation::off;
    texture.outvote = false;
  }
  read_texture_table(own, texture);
  if (texture.equalisation == Equalisation::histogram && texture.reference.empty())
    (own.has("equalise") ? own : shared).require("reference", "\"photo.jpg\"");
  return texture;
}

std::vector<DrawingSettings> read_drawings(const JobTable& owner) {
  std::vector<DrawingSettings> drawings;
  for (const JobTable& table : owner.tables("drawing")) {
    table.allow_only({"element", "image"});
    drawings.push_back({table.resolve(table.required_text("element", "out/south-elevation.json")),
                        table.path("image")});
  }
  return drawings;
}

}  // namespace recto
