// The content of the files that items read. One that several items read is hashed once.
#pragma once

#include <cstdint>
#include <mutex>
#include <optional>
#include <span>
#include <string>
#include <unordered_map>

#include "pipeline/results/journal_record.hpp"

namespace recto {

// Safe from several threads.
class InputHashes {
 public:
  // Call it before the work reads the files. A file that changes later then has another stamp.
  [[nodiscard]] InputRecord describe(std::span<const std::string> files);

  // The record with today's stamp, if the files hold what they held. Reads them only if need be.
  [[nodiscard]] std::optional<InputRecord> confirm(std::span<const std::string> files,
                                                   const InputRecord& record);

 private:
  std::uint64_t hash_of(const std::string& file, std::uint64_t stamp);

  std::mutex mutex_;
  std::unordered_map<std::uint64_t, std::uint64_t> hashes_;  // By a hash of path and stamp.
};

}  // namespace recto
