// What the report says of a run, or of one shard of it, beside its items.
#pragma once

#include <cstddef>
#include <cstdint>
#include <utility>

#include "pipeline/results/findings.hpp"

namespace recto {

// Photos by who decoded them, and images by who encoded them.
struct CodecCounts {
  std::uint32_t decoded_by_cpu = 0, decoded_by_kernels = 0, decoded_by_hardware = 0;
  std::uint32_t encoded_by_cpu = 0, encoded_by_gpu = 0;

  CodecCounts& operator+=(const CodecCounts& more) {
    decoded_by_cpu += more.decoded_by_cpu;
    decoded_by_kernels += more.decoded_by_kernels;
    decoded_by_hardware += more.decoded_by_hardware;
    encoded_by_cpu += more.encoded_by_cpu;
    encoded_by_gpu += more.encoded_by_gpu;
    return *this;
  }
  bool operator==(const CodecCounts&) const = default;
};

// A file that was set aside. Its paths are relative to the output folder.
struct MovedFile {
  std::string file, moved_to, why;
};

struct ItemCounts {
  std::size_t done = 0, skipped = 0, failed = 0;
};

struct RunSummary {
  std::string version, state;
  ItemCounts counts;
  std::size_t not_reached = 0;
  std::string device, device_reason;
  double seconds = 0;
  std::string finished;
  std::vector<std::string> warnings, notes;
  CodecCounts codecs;
  std::optional<std::vector<MovedFile>> set_aside;
  std::vector<int> unfinished_shards;  // Counted from 1.
  // As it was planned, or as a shard has stored it.
  const struct JobResult* job = nullptr;
  std::vector<std::pair<std::string, StoredJson>> stored_job;
};

// The first line of the part that a shard leaves for the merge.
struct ShardSummary {
  std::uint64_t plan = 0, job = 0;  // Hashes of the plan with its split, and of the job file.
  std::size_t items = 0;
  int shard = 0, shards = 1;
  RunSummary summary;
};

}  // namespace recto
