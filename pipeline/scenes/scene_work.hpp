// Writing one scene.
#pragma once

#include <array>
#include <filesystem>
#include <memory>
#include <string>
#include <vector>

#include "host/io/image/photo_reader.hpp"
#include "pipeline/job/scene_settings.hpp"
#include "pipeline/plan/work.hpp"

namespace recto {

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

struct SceneTask : SceneSettings {
  std::string units;
  std::array<double, 3> up{};
  Disclosure disclosure;
  std::vector<ScenePart> parts;
};

// Without the textures, whose number shows only once the elements are there.
[[nodiscard]] std::vector<std::string> scene_outputs(const SceneTask& task);

[[nodiscard]] std::unique_ptr<Work> start_scene(SceneTask task);

}  // namespace recto
