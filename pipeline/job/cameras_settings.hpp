// The job's [cameras].
#pragma once

#include <array>

#include "pipeline/job/recording_keys.hpp"
#include "pipeline/job/table_place.hpp"

namespace recto {

struct CamerasSettings {
  TablePlace place;
  StatedNames files, names, excluded;
  std::optional<std::string> units;

  // What DLT coefficients do not say.
  StatedNames intrinsics;
  std::optional<std::array<int, 2>> image_size;
  std::optional<bool> y_from_bottom;
  bool tracks_are_undistorted = false;
};

[[nodiscard]] CamerasSettings read_cameras_table(const JobTable& table);

}  // namespace recto
