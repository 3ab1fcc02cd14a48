// All that a job file says. It is read and checked as a whole, before any other file is opened.
#pragma once

#include <filesystem>

#include "pipeline/job/job_header.hpp"
#include "pipeline/job/job_table.hpp"

namespace recto {

struct Job : JobHeader {
  JobTable root;
};

[[nodiscard]] Job read_job(const std::filesystem::path& file);

}  // namespace recto
