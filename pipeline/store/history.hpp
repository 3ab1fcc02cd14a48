// The latest record of each item of each job, from the journals of all shards.
#pragma once

#include <filesystem>
#include <ranges>
#include <string>
#include <unordered_map>
#include <vector>

#include "pipeline/store/journal.hpp"
#include "pipeline/store/output_folder.hpp"

namespace recto {

class History {
 public:
  // `job` is the job_name() of the one that asks.
  History(const std::filesystem::path& output, std::string job);

  const std::string& job() const { return job_; }

  auto records() const { return std::views::values(records_); }
  auto records_of(const std::string& item) const {
    const auto [first, last] = records_.equal_range(item);
    return std::views::values(std::ranges::subrange(first, last));
  }
  const JournalRecord* find(const std::string& job, const std::string& item) const;

  void add(JournalRecord record);

  // Folds the journals into one where they have grown stale. Only a whole run may do so.
  void compact(const OutputFolder& folder) const;

 private:
  std::string job_;
  std::unordered_multimap<std::string, JournalRecord> records_;  // By item.
  std::vector<std::filesystem::path> files_;
  std::size_t lines_ = 0;
};

[[nodiscard]] std::filesystem::path journal_path(const OutputFolder& folder);

}  // namespace recto
