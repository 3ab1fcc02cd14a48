#include "pipeline/json/results.hpp"
#include "pipeline/results/scene_result.hpp"

namespace recto {

JSON_STRUCT(GapResult, between, length_units, mean_units, largest_units, largest_share, largest_at)
JSON_STRUCT(AssemblyResult, faces, textures, size_units, offset, gaps, unchecked)

void add_members(JsonObject& out, const SceneResult& scene) {
  JSON_MEMBERS(out, scene, scene, elements);
  out.add_if_any("left_out", scene.left_out).merge(scene.assembly);
}

}  // namespace recto
