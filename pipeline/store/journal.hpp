// What earlier runs finished. A journal is a header line and then one JSON record a line.
#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "host/base/file.hpp"
#include "pipeline/plan/work.hpp"
#include "pipeline/store/input_hashes.hpp"

namespace recto {

struct OutputRecord {
  std::string path;  // Relative to the output folder.
  std::uint64_t bytes = 0;
  std::uint64_t hash = 0;
  // The inode's change time, which no program can set back. While it stands, so does the hash.
  std::int64_t changed_ns = 0;
  std::string staged_as;  // Its name in the staging folder, until it is renamed.

  bool operator==(const OutputRecord&) const = default;
};

struct JournalRecord {
  std::string item;
  std::uint64_t fingerprint = 0;
  std::vector<OutputRecord> outputs;
  std::optional<Findings> findings;
  InputRecord inputs;
  std::uint64_t program = 0;  // The source_hash() that made it; 0 once the item is given up.
  std::string job;            // See job_name(). Empty in format 1.
  std::uint64_t serial = 0;   // Counts the item's records, since machines' clocks differ.

  bool operator==(const JournalRecord&) const = default;
};

// Size, hash and change time of a file as it is now. Reads all of it.
void describe_file(const std::filesystem::path& file, OutputRecord& record);

// The change time of a file, or 0 if it is missing.
[[nodiscard]] std::int64_t changed_ns(const std::filesystem::path& file);

// Whether the file holds what the record says. Reads it only if its change time differs.
[[nodiscard]] bool holds_recorded_bytes(const std::filesystem::path& file,
                                        const OutputRecord& record);

// Those of all shards.
[[nodiscard]] std::vector<std::filesystem::path> journal_files(const std::filesystem::path& output);

// Skips a line that a crash has torn. Throws for a journal of a later format.
[[nodiscard]] std::vector<JournalRecord> read_journal(const std::filesystem::path& file);

[[nodiscard]] std::string journal_header();
[[nodiscard]] std::string journal_line(const JournalRecord& record);

class JournalWriter {
 public:
  explicit JournalWriter(const std::filesystem::path& file);

  void append(std::span<const JournalRecord> records);
  void sync() { file_.sync(); }

 private:
  File file_;
};

}  // namespace recto
