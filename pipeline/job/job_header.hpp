// The keys at the top of a job file, on which the reading of its tables depends.
#pragma once

#include <array>
#include <filesystem>
#include <optional>
#include <string>
#include <string_view>

namespace recto {

class JobTable;

struct JobHeader {
  std::filesystem::path file;
  std::filesystem::path output, output_in_file;  // They differ under --output.
  std::string units;                             // See metres_per_unit().
  std::array<double, 3> up{};
};

// Also refuses a later format, and a table that jobs do not have.
[[nodiscard]] JobHeader read_job_header(const JobTable& root);

// The unit of length under `key`, if the table has one.
[[nodiscard]] std::optional<std::string> read_units(const JobTable& table, std::string_view key);

}  // namespace recto
