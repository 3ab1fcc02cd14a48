// All that a job file says. It is read and checked as a whole, before any other file is opened.
#pragma once

#include <filesystem>

#include <memory>
#include "pipeline/job/job_header.hpp"
#include "pipeline/job/job_table.hpp"

namespace recto {

struct TakeTables;
namespace calibration {
struct CalibrationTables;
}

struct Job : JobHeader {
  JobTable root;
  std::shared_ptr<const TakeTables> takes;
  std::shared_ptr<const calibration::CalibrationTables> calibration;  // Null if there is none.
};

[[nodiscard]] Job read_job(const std::filesystem::path& file);

}  // namespace recto
