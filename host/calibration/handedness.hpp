// Worlds that fit every dot, but are mirrored or upside down.
#pragma once

#include <optional>
#include <string>

#include "host/calibration/calibrate.hpp"

namespace recto::calibration {

// What is known of the way that the dots' y counts. The wrong way mirrors the world.
enum class YAxis {
  of_photos,
  stated_down,
  stated_up,
  presumed_down,  // As the table's format has it.
  unknown,        // The format's programs differ. It is read as down.
};

// For cameras in their final world, which `floor` has set unless it is null. Throws Error where the
// evidence shows a wrong world, and returns a warning where it only suggests one, or speaks against
// what the job states.
[[nodiscard]] std::optional<std::string> judge_world(const Calibration& calibration, YAxis y_axis,
                                                     const Target* floor,
                                                     const Eigen::Vector3d& up);

// The same for a world whose up was set by gravity.
[[nodiscard]] std::optional<std::string> judge_thrown_world(const Calibration& calibration,
                                                            YAxis y_axis,
                                                            const Eigen::Vector3d& up);

}  // namespace recto::calibration
