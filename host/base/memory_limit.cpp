#include "host/base/memory_limit.hpp"

#include <fmt/core.h>
#include <malloc.h>
#include <unistd.h>

#include <fstream>

#include "host/base/run_state.hpp"
#include "host/base/stop.hpp"

namespace recto {
namespace {

// For code that is not paged in yet, stacks and small allocations.
constexpr std::uint64_t spare_bytes = 8 << 20;

}  // namespace

void limit_memory(std::optional<std::uint64_t> asked, std::uint64_t installed_bytes) {
  RunState* run = current_run();
  if (run == nullptr) return;
  run->memory_limit_bytes = asked.value_or(installed_bytes);
  run->is_memory_limit_asked = asked.has_value();
}

std::uint64_t resident_bytes() {
  std::uint64_t size = 0, resident = 0;
  std::ifstream("/proc/self/statm") >> size >> resident;
  return resident * sysconf(_SC_PAGESIZE);
}

bool has_memory_for(std::uint64_t more_bytes) {
  const std::uint64_t limit_bytes = current_run() ? current_run()->memory_limit_bytes : 0;
  const auto fits = [&] { return resident_bytes() + spare_bytes + more_bytes <= limit_bytes; };
  if (limit_bytes == 0 || fits()) return true;
  malloc_trim(0);
  return fits();
}

void require_memory(std::uint64_t more_bytes, const std::string& doing, const Location& where) {
  if (has_memory_for(more_bytes)) return;
  const RunState& run = *current_run();
  throw Error(where,
              fmt::format("{} needs at least {} of memory, and the limit is {}", doing,
                          in_bytes(double(resident_bytes() + spare_bytes + more_bytes)),
                          in_bytes(double(run.memory_limit_bytes))),
              run.is_memory_limit_asked ? "Allow more with --memory."
                                        : "Use a machine or a container that has more.");
}

int steps_at_once(std::uint64_t bytes, const std::string& doing) {
  constexpr int most_steps = 256;
  require_memory(bytes, doing);
  int steps = 1;
  while (steps < most_steps && has_memory_for((steps + 1) * bytes)) ++steps;
  return steps;
}

void GrowthWatch::look(double share_done) {
  constexpr double largest_share = 0.75;  // Of one container, which is copied as it doubles.
  throw_if_stopped();
  const std::uint64_t now = resident_bytes();
  if (first_bytes_ == 0 || now < first_bytes_) first_bytes_ = now;
  const auto grown = double(now - first_bytes_);
  if (has_memory_for(std::uint64_t(largest_share * grown))) return;
  require_memory(std::uint64_t((1 + largest_share) * grown / share_done - grown), doing_, where_);
}

std::string in_bytes(double bytes) {
  for (const char* unit : {"B", "kB", "MB", "GB"}) {
    if (bytes < 999.5) return fmt::format("{:.3g} {}", bytes, unit);
    bytes /= 1000;
  }
  return fmt::format("{:.1f} TB", bytes);
}

}  // namespace recto
