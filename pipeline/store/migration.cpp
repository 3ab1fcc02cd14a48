#include "pipeline/store/migration.hpp"

#include <algorithm>
#include <fstream>
#include <utility>

#include "pipeline/store/journal.hpp"
#include "pipeline/store/report_files.hpp"

namespace recto {
namespace {

bool is_in_format_1(const std::filesystem::path& journal) {
  std::string header;
  std::getline(std::ifstream(journal), header);
  return header == R"({"format":1})";
}

}  // namespace

Format1Jobs::Format1Jobs(std::filesystem::path output, std::string asking_job)
    : output_(std::move(output)), job_(std::move(asking_job)) {}

void Format1Jobs::read_report() {
  if (was_read_) return;
  was_read_ = true;
  report_ = read_report_contents(output_ / "report.json");
  std::filesystem::path job = job_;
  if (report_ && report_->job_file && report_->job_file != valid_utf8(job.filename()))
    job_ = job.replace_filename(*report_->job_file);
}

std::string Format1Jobs::job_of(const std::string& item) {
  read_report();
  const bool is_unlisted =
      report_ && report_->is_complete && !report_->items.contains(valid_utf8(item));
  return is_unlisted ? "of an earlier run" : job_;
}

std::optional<std::string> Format1Jobs::job_of_report() {
  read_report();
  return report_ ? std::optional(job_) : std::nullopt;
}

bool has_format_1_journal(const std::filesystem::path& output) {
  return std::ranges::any_of(journal_files(output), is_in_format_1);
}

void migrate(const OutputFolder& folder) {
  if (!has_format_1_journal(folder.path())) return;
  folder.take_turn([&] {
    if (!has_format_1_journal(folder.path())) return;  // Another shard came first.
    Format1Jobs jobs(folder.path(), folder.job());
    if (const auto job = jobs.job_of_report()) claim_report(folder, *job);
    for (const std::filesystem::path& journal : journal_files(folder.path())) {
      if (!is_in_format_1(journal)) continue;
      std::string lines = journal_header();
      for (JournalRecord& record : read_journal(journal)) {
        record.job = jobs.job_of(record.item);
        lines += journal_line(record);
      }
      folder.replace(journal, [&](File& file) { file.write(lines); });
    }
  });
}

}  // namespace recto
