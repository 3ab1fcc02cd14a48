#include "pipeline/store/migration.hpp"

#include <algorithm>
#include <fstream>
#include <utility>

#include "pipeline/json/json.hpp"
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
  if (std::exchange(was_read_, true)) return;
  // Only the items' names are kept, since there may be 100,000 of them.
  std::string section;
  const auto keeps = [&](int depth, Json::parse_event_t event, Json& parsed) {
    if (depth == 1 && event == Json::parse_event_t::key) section = parsed;
    if (section != "items") return depth <= 2;
    if (depth == 3 && event == Json::parse_event_t::key) return parsed == "name";
    if (depth != 2 || event != Json::parse_event_t::object_end) return depth <= 3;
    items_.insert(to_text(parsed["name"]));
    return false;
  };
  Json report = Json::parse(std::ifstream(output_ / "report.json"), keeps, false);
  has_report_ = report.is_object() && report["format"] == 1 && report["not_reached"].is_number();
  if (!has_report_) return;
  lists_all_items_ = report["state"] == "complete";
  const Json file = report.value("/job/file"_json_pointer, Json());
  std::filesystem::path job = job_;
  if (file.is_string() && to_text(file) != to_text(job.filename().native())) {
    job_ = job.replace_filename(file.get<std::string>());
  }
}

std::string Format1Jobs::job_of(const std::string& item) {
  read_report();
  return !lists_all_items_ || items_.contains(to_text(item)) ? job_ : "of an earlier run";
}

std::optional<std::string> Format1Jobs::job_of_report() {
  read_report();
  return has_report_ ? std::optional(job_) : std::nullopt;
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
