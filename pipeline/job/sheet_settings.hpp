// The job's [[sheet]] tables.
#pragma once

#include "pipeline/job/job_header.hpp"
#include "pipeline/job/table_place.hpp"

namespace recto {

struct SheetTables {};

[[nodiscard]] SheetTables read_sheet_tables(const JobTable& root);

}  // namespace recto
