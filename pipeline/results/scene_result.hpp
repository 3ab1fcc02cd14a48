// A model for viewers, and how well its parts meet.
#pragma once

#include <cstddef>

#include "pipeline/results/findings.hpp"

namespace recto {

struct GapResult {
  std::array<std::string, 2> between;
  double length_units = 0, mean_units = 0, largest_units = 0, largest_share = 0;
  Xyz largest_at{};
};

struct AssemblyResult {
  std::size_t faces = 0, textures = 0;
  double size_units = 0;
  Xyz offset{};
  std::vector<GapResult> gaps;
  std::vector<std::string> unchecked;  // Textured parts that state no error.
};

struct SceneResult {
  std::string scene;
  std::vector<std::string> elements, left_out;
  std::optional<AssemblyResult> assembly;  // The work finds it.
};

}  // namespace recto
