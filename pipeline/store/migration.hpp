// Output folders whose journals are in format 1, which does not say which job made an item.
#pragma once

#include <filesystem>
#include <optional>
#include <string>

#include "pipeline/json/stored.hpp"
#include "pipeline/store/output_folder.hpp"

namespace recto {

// The folder's report names the job that ran last, and lists its items. It is read when needed.
class Format1Jobs {
 public:
  Format1Jobs(std::filesystem::path output, std::string asking_job);

  [[nodiscard]] std::string job_of(const std::string& item);
  [[nodiscard]] std::optional<std::string> job_of_report();

 private:
  void read_report();

  std::filesystem::path output_;
  std::string job_;
  bool was_read_ = false;
  std::optional<ReportContents> report_;
};

[[nodiscard]] bool has_format_1_journal(const std::filesystem::path& output);

// Rewrites such journals in today's format. Call it before the report is touched.
void migrate(const OutputFolder& folder);

}  // namespace recto
