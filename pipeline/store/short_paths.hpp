// Messages name files as the run was told them. A report goes to clients, and must not show the
// folders above the job.
#pragma once

#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

namespace recto {

class ShortPaths {
 public:
  ShortPaths(const std::filesystem::path& job_file, const std::filesystem::path& output);

  // A file in the job's folder gets its path from there, and one in the output folder its path
  // from that. Any other that is named from the root or from above keeps its own name alone.
  [[nodiscard]] std::string in(std::string_view message) const;
  [[nodiscard]] std::vector<std::string> in(std::vector<std::string> messages) const;

 private:
  std::size_t hidden_length(std::string_view path) const;

  std::vector<std::string> folders_;  // Each ends in a slash.
};

}  // namespace recto
