// Loose points: those of the background, a plumb line or a thrown object.
#pragma once

#include "pipeline/calibration/dot_source.hpp"

namespace recto::calibration {

// In any format of a take, or in easyWand's: a row for each frame, with x and y of a point in each
// camera, and then of the next point. Its header, if there is one, may say anything.
[[nodiscard]] Recording read_point_tables(const DotSource& source, std::span<const Camera> cameras,
                                          std::vector<std::string>& warnings);

}  // namespace recto::calibration
