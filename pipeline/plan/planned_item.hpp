// One item of a plan: what it makes, what that depends on and costs, and how its work starts.
#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "host/base/fingerprint.hpp"
#include "pipeline/plan/work.hpp"

namespace recto {

struct GpuCost {
  double saved_seconds = 0;  // Of one core, beside what the copies take. `auto` goes by it.
  std::uint64_t card_bytes = 0,
                host_bytes = 0;  // Of the buffers that it leaves on a device thread.
  int photos = 0;                // That the card could decode.
  bool encodes = false;          // Whether the card could encode its image.
};

// Rough figures, for admission, the progress bar and `recto check`.
struct Cost {
  std::uint64_t peak_bytes = 0;   // The memory that the item would like.
  std::uint64_t least_bytes = 0;  // The memory that it cannot do without.
  std::uint64_t output_bytes = 0;
  double core_seconds = 0;  // On one core of a 3 GHz machine with AVX2.
  GpuCost gpu;
};

struct PlannedItem {
  std::string name;  // Unique in the plan.
  Findings findings;
  std::optional<std::string> failure;  // Known already: the item will not be started.
  std::vector<std::string> outputs;    // Relative to the output folder.
  Fingerprint fingerprint;             // Of all that the outputs depend on.
  // Earlier items whose outputs this one reads. It starts once they are in place, on the same
  // shard, and fails if one of them does. Its fingerprint must cover theirs.
  std::vector<std::size_t> needs;
  std::vector<std::size_t> shard_with;  // Further earlier items that go to the same shard.
  std::vector<std::string> photos;      // The names of those that it joins.
  Cost cost;
  std::function<std::unique_ptr<Work>()> start;
};

}  // namespace recto
