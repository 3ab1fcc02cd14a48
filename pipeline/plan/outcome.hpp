#pragma once

#include <algorithm>
#include <cstdint>
#include <optional>
#include <string>
#include <unordered_map>
#include <vector>

#include "pipeline/plan/plan.hpp"

namespace recto {

// `pending` is an item of another shard, or one that a stopped run did not finish.
enum class Status : std::uint8_t { pending, done, skipped, failed };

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

// Those of a plan's items, in its order. All start as pending.
class Outcomes {
 public:
  Outcomes() = default;
  explicit Outcomes(std::size_t count) : statuses_(count), row_numbers_(count) {}

  std::size_t size() const { return statuses_.size(); }
  Status status(std::size_t index) const { return statuses_[index]; }
  std::size_t count(Status wanted) const { return std::ranges::count(statuses_, wanted); }

  void set(std::size_t index, Outcome outcome);
  // A copy. It is const, so that a change to it does not compile.
  const Outcome operator[](std::size_t index) const;

  IndexIterator<Outcomes> begin() const { return {this, 0}; }
  IndexIterator<Outcomes> end() const { return {this, size()}; }

 private:
  std::vector<Status> statuses_;
  std::vector<std::uint32_t> row_numbers_;  // From 1, and 0 for one that has only a status.
  PackedRows rows_;
  std::unordered_map<std::size_t, Findings> findings_;
};

enum class Ending { complete, interrupted, disk_full };

struct RunResult {
  Outcomes outcomes;
  Ending ending = Ending::complete;
  std::string why_stopped;  // For a full disk.
  std::string device, device_reason;
  std::vector<std::string> device_warnings;
  std::vector<MovedFile> set_aside;
  std::vector<std::string> warnings;  // About those.
  double seconds = 0;

  std::size_t count(Status status) const { return outcomes.count(status); }
};

}  // namespace recto
