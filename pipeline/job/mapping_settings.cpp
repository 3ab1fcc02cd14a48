#include "pipeline/job/mapping_settings.hpp"

#include "pipeline/job/job_table.hpp"

namespace recto {

MappingSettings read_mapping_settings(const JobTable& table) {
  table.allow_only({"file"});
  return {table.place(), table.path("file").value_or(table.resolve("mapping.geojson"))};
}

}  // namespace recto
