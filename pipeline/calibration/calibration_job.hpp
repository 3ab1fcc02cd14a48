// A calibration, with its files and its cameras.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "pipeline/calibration/dot_source.hpp"
#include "pipeline/calibration/scene_marks.hpp"

namespace recto::calibration {

inline constexpr const char* dlt_file_name = "cameras.dlt.csv";

struct CalibrationJob : CalibrationTables {
  std::string units;
  Eigen::Vector3d up;
  DotSource source;
  std::optional<DotSource> origin_source;  // Where the origin has a recording of its own.
  std::optional<DotSource> lens_source, background_source;
  std::vector<SceneMark> scene_dots;  // Where a scene has marks, and no tables.

  // Every camera that the dots may name. `has_lens` is false where the lens is to be solved.
  std::vector<Camera> cameras;
  std::vector<bool> is_excluded;
  std::vector<double> given_offsets;
  std::vector<Camera> cameras_to_solve;
};

}  // namespace recto::calibration
