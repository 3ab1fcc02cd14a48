// From a take's points to its files: naming, editing, finishing and writing.
#pragma once

#include <memory>

#include "pipeline/plan/work.hpp"
#include "pipeline/takes/take.hpp"
#include "pipeline/takes/take_budget.hpp"

namespace recto {

struct TakeContent {
  std::vector<std::string> markers;
  std::vector<std::string> individuals;  // If there are several, each gets a TRC of its own.
  FrameRange frames;
  bool is_tracked = false;   // Its markers are tracks, whose names mean nothing.
  bool has_filling = false;  // Some of its points come filled in already.
};

class TakeWriter {
 public:
  virtual ~TakeWriter() = default;

  // In the order of frame and marker, in whole frames, and in the output's coordinates.
  virtual void add(std::span<const TrajectorySample> samples) = 0;
  // Also adds to the findings.
  virtual void finish() = 0;
};

// Unless it `writes`, it stages nothing.
[[nodiscard]] std::unique_ptr<TakeWriter> open_take_writer(const Take& take, TakeContent content,
                                                           const TakeBudget& budget,
                                                           WorkContext& context, bool writes);

}  // namespace recto
