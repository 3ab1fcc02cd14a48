// One row of `recto bench`.
#pragma once

#include <functional>
#include <string>
#include <vector>

#include "pipeline/plan/work.hpp"

namespace recto {

struct Measurement {
  std::string id;    // Names it in the JSON file, and so stays the same.
  std::string kind;  // "ceiling", "kernel" or "process".
  std::string name, unit;
  double rate = 0;      // The median of several runs.
  double spread = 0;    // Fastest minus slowest, as a share of the median.
  std::string ceiling;  // The id of the row that bounds this one.
  double share = 0;
  std::optional<CodecCounts> codecs;  // Of a process: of the run that left most to the CPU.
  bool fell_back = false;             // The CPU did work that was meant for the GPU.
};

// Is run several times, and returns the seconds that count.
using Timed = std::function<double()>;

[[nodiscard]] Timed by_the_clock(std::function<void()> work);

// Sets the rate and the spread. `amount` is what one run does, in the unit's terms.
[[nodiscard]] Measurement measure(Measurement row, double amount, int runs, const Timed& run);

class Scoreboard {
 public:
  explicit Scoreboard(std::function<void(const Measurement&)> show) : show_(std::move(show)) {}

  // `ceiling_units` is how much of the ceiling's unit one of the row's own takes.
  void add(Measurement row, const std::string& ceiling = "", double ceiling_units = 0);
  bool has(const std::string& id) const;

 private:
  std::function<void(const Measurement&)> show_;
  std::vector<Measurement> rows_;
};

// A wrong result has no speed.
void require_right(bool is_right, const Measurement& row);

}  // namespace recto
