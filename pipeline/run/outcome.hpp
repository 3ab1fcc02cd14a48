#pragma once

#include <optional>
#include <string>
#include <vector>

#include "pipeline/run/plan.hpp"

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

}  // namespace recto
