#pragma once

#include <algorithm>
#include <optional>
#include <string>
#include <vector>

#include "pipeline/plan/plan.hpp"

namespace recto {

// `pending` is an item of another shard, or one that a stopped run did not finish.
enum class Status { pending, done, skipped, failed };

struct Outcome {
  Status status = Status::pending;
  std::string reason;  // Of a failure.
  std::vector<std::string> outputs;
  std::optional<Findings> findings;  // Only where the work changed the plan's.
  CodecCounts codecs;                // Only of an item that is done.
};

inline const Findings& findings_of(const PlannedItem& item, const Outcome& outcome) {
  return outcome.findings ? *outcome.findings : item.findings;
}

enum class Ending { complete, interrupted, disk_full };

struct RunResult {
  std::vector<Outcome> outcomes;  // In the plan's order.
  Ending ending = Ending::complete;
  std::string why_stopped;  // For a full disk.
  std::string device, device_reason;
  std::vector<std::string> device_warnings;
  std::vector<MovedFile> set_aside;
  std::vector<std::string> warnings;  // About those.
  double seconds = 0;

  std::size_t count(Status status) const {
    return std::ranges::count(outcomes, status, &Outcome::status);
  }
};

}  // namespace recto
