#include "pipeline/store/history.hpp"

#include <algorithm>
#include <utility>

#include "pipeline/store/migration.hpp"

namespace recto {
namespace {

// The release that wrote format 1 left in place what an item no longer made.
void keep_left_behind(const JournalRecord& earlier, JournalRecord& record) {
  for (const OutputRecord& output : earlier.outputs) {
    if (std::ranges::count(record.outputs, output.path, &OutputRecord::path) == 0)
      record.outputs.push_back(output);
  }
}

}  // namespace

History::History(const std::filesystem::path& output, std::string job)
    : job_(std::move(job)), files_(journal_files(output)) {
  Format1Jobs format_1(output, job_);
  // Format 1 has no serial numbers.
  const auto age = [](const JournalRecord& record) {
    return std::pair(record.serial, record.outputs.empty() ? 0 : record.outputs[0].changed_ns);
  };
  for (const std::filesystem::path& file : files_) {
    for (JournalRecord& record : read_journal(file)) {
      ++lines_;
      if (record.job.empty()) record.job = format_1.job_of(record.item);
      const JournalRecord* known = find(record.job, record.item);
      if (known != nullptr && record.serial == 0) keep_left_behind(*known, record);
      if (known == nullptr || age(*known) <= age(record)) add(std::move(record));
    }
  }
}

const JournalRecord* History::find(const std::string& job, const std::string& item) const {
  for (const JournalRecord& record : records_of(item)) {
    if (record.job == job) return &record;
  }
  return nullptr;
}

void History::add(JournalRecord record) {
  auto [known, last] = records_.equal_range(record.item);
  while (known != last && known->second.job != record.job) ++known;
  if (known == last) known = records_.emplace(record.item, JournalRecord());
  known->second = std::move(record);
}

void History::compact(const OutputFolder& folder) const {
  const std::filesystem::path own = journal_path(folder);
  const auto is_own = [&](const std::filesystem::path& file) { return file == own; };
  if (std::ranges::all_of(files_, is_own) && lines_ <= 2 * records_.size()) return;
  folder.replace(own, [&](File& file) {
    std::string lines = journal_header();
    for (const JournalRecord& record : records()) lines += journal_line(record);
    file.write(lines);
  });
  for (const std::filesystem::path& file : files_) {
    if (std::error_code ignored; !is_own(file)) std::filesystem::remove(file, ignored);
  }
}

std::filesystem::path journal_path(const OutputFolder& folder) {
  return folder.state() / ("journal-" + folder.shard().label());
}

}  // namespace recto
