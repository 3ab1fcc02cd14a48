// A scene's points with their coordinates, and where they were clicked in each camera's image.
#pragma once

#include <string>
#include <vector>

#include "pipeline/calibration/dot_source.hpp"
#include "pipeline/plan/plan.hpp"

namespace recto::calibration {

struct SceneMark {
  std::string photo;  // Its name, without folder or extension, and later its camera's.
  int point = 0;
  double x_px = 0, y_px = 0;
  Location where;
};

// Gives `scene` its markers and their labels. Returns its marks, unless it has tables instead.
[[nodiscard]] std::vector<SceneMark> read_scene(const CalibrationTables& tables,
                                                const std::string& units, DotSource& scene,
                                                Plan& plan);

[[nodiscard]] Recording clicked_recording(std::span<const SceneMark> marks, const DotSource& scene,
                                          std::span<const Camera> cameras);

}  // namespace recto::calibration
