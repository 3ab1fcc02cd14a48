#include "pipeline/job/cameras_settings.hpp"

#include "pipeline/job/job_header.hpp"
#include "pipeline/job/job_table.hpp"

namespace recto {

CamerasSettings read_cameras_table(const JobTable& table) {
  table.allow_only({"file", "units", "names", "exclude", "first_pixel"});
  const std::optional<std::string> units = read_units(table, "units");
  table.require("file", "\"calibration.toml\"");
  return {table.place(), read_stated_names(table, "file"), read_stated_names(table, "names"),
          read_stated_names(table, "exclude"), units};
}

}  // namespace recto
