// The job's [cameras].
#pragma once

#include "pipeline/job/recording_keys.hpp"
#include "pipeline/job/table_place.hpp"

namespace recto {

struct CamerasSettings {
  TablePlace place;
  StatedNames files, names, excluded;
  std::optional<std::string> units;
};

[[nodiscard]] CamerasSettings read_cameras_table(const JobTable& table);

}  // namespace recto
