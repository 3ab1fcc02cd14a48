// The job's [mapping] table.
#pragma once

#include "pipeline/job/job_header.hpp"
#include "pipeline/job/table_place.hpp"

namespace recto {

struct MappingSettings {
  TablePlace place;
  std::filesystem::path file;  // It need not be there yet.
};

[[nodiscard]] MappingSettings read_mapping_settings(const JobTable& table);

}  // namespace recto
