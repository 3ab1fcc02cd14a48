// Pose2Sim's Image_points.json, in which it keeps the scene's points that were clicked.
#pragma once

#include "host/io/control/control.hpp"

namespace recto {

// The file has no ids, so a point is called after its coordinates, which are in metres.
struct ClickedScene {
  PointFile points;
  MarkFile marks;
};

// Nothing for a file of another kind.
[[nodiscard]] std::optional<ClickedScene> read_pose2sim_points(const std::filesystem::path& file);

}  // namespace recto
