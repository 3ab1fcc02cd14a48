// The job's [[scene]] tables.
#pragma once

#include <array>
#include <optional>
#include <set>

#include "pipeline/job/job_header.hpp"
#include "pipeline/job/table_place.hpp"

namespace recto {

enum class SceneFormat { vrml, glb, obj, dxf };

struct SceneSettings {
  TablePlace place;
  std::string name;
  std::set<SceneFormat> formats;
  Listed surfaces;  // Empty for all.
  std::vector<std::filesystem::path> elements, plain;
  std::array<double, 3> plain_colour{0.705, 0.705, 0.705};  // From 0 to 1.
  std::optional<std::array<double, 3>> offset;
  int texture_side_px = 4096, quality = 92;
  std::optional<double> gap_reach;
};

[[nodiscard]] SceneSettings read_scene(const JobTable& table);

}  // namespace recto
