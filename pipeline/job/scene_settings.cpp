#include "pipeline/job/scene_settings.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "host/base/text.hpp"
#include "pipeline/job/job_table.hpp"

namespace recto {

SceneSettings read_scene(const JobTable& table) {
  table.allow_only({"name", "formats", "surfaces", "elements", "plain", "plain_colour", "offset",
                    "texture_size", "quality", "gap_reach"});
  SceneSettings scene{table.place(),
                      table.required_text("name", "church"),
                      {},
                      table.listed("surfaces"),
                      table.paths("elements"),
                      table.paths("plain")};
  const std::vector<std::string> known{"vrml", "glb", "obj", "dxf"};
  for (const std::string& name : table.texts("formats").value_or(known)) {
    const auto found = std::ranges::find(known, folded(name) == "wrl" ? "vrml" : folded(name));
    if (found == known.end()) {
      throw Error(table.location("formats"), fmt::format("\"{}\" is not a format of scenes", name),
                  fmt::format("Choose among {}.", list_in_words(known)));
    }
    scene.formats.insert(static_cast<SceneFormat>(found - known.begin()));
  }
  if (const auto xyz = table.numbers("offset")) {
    if (xyz->size() != 3) {
      throw Error(table.location("offset"), "\"offset\" must be three numbers",
                  "For example: offset = [431000, 5412000, 0]");
    }
    std::ranges::copy(*xyz, scene.offset.emplace().begin());
  }
  scene.gap_reach = table.positive("gap_reach");
  set_if_given(scene.texture_side_px, table.integer("texture_size", 64, 16384));
  set_if_given(scene.quality, table.integer("quality", 1, 100));
  if (const auto colour = table.colour("plain_colour"))
    std::ranges::copy(*colour, scene.plain_colour.begin());
  return scene;
}

}  // namespace recto
