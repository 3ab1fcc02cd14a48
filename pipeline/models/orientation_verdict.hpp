// Whether the marks that orient a photo in space could have shown its error.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "pipeline/models/orientation.hpp"

namespace recto {

struct OrientationVerdict {
  std::vector<std::string> warnings;
  // From the pose and the lens alone: across the rays, as an RMS over what the photo shows of the
  // mesh. It is 0 unless marks have oriented the photo.
  double error_units = 0;
  std::optional<ReliabilityResult> reliability;
};

// One for each orientation.
[[nodiscard]] std::vector<OrientationVerdict> judge_orientations(
    std::span<const Orientation> orientations, const Mesh& mesh, const Survey& survey);

}  // namespace recto
