// Writing one scene.
#pragma once

#include <array>
#include <filesystem>
#include <memory>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "host/io/image/photo_reader.hpp"
#include "pipeline/plan/work.hpp"

namespace recto {

enum class SceneFormat { vrml, glb, obj, dxf };

struct ScenePart {
  enum class Kind {
    own_element,      // Its file is relative to the output folder.
    earlier_element,  // Of another job.
    plain_mesh,
  };
  Kind kind = Kind::own_element;
  std::string name;
  std::filesystem::path file;
};

struct SceneTask {
  std::string name, units;
  std::array<double, 3> up{};
  std::set<SceneFormat> formats;
  std::vector<ScenePart> parts;
  std::array<double, 3> plain_colour{0.705, 0.705, 0.705};  // From 0 to 1.
  std::optional<std::array<double, 3>> offset;
  int texture_side_px = 4096, quality = 92;
  std::optional<double> gap_reach;
  Disclosure disclosure;
};

// Without the textures, whose number shows only once the elements are there.
[[nodiscard]] std::vector<std::string> scene_outputs(const SceneTask& task);

[[nodiscard]] std::unique_ptr<Work> start_scene(SceneTask task);

}  // namespace recto
