#include "pipeline/run/admission.hpp"

#include <fmt/core.h>
#include <malloc.h>
#include <unistd.h>

#include <algorithm>

#include "host/base/error.hpp"

namespace recto {

std::uint64_t installed_bytes() {
  return std::min(std::uint64_t(sysconf(_SC_PHYS_PAGES)) * sysconf(_SC_PAGESIZE),
                  cgroup_memory_bytes());
}

Admission::Lease Admission::admit(std::uint64_t bytes) {
  std::unique_lock lock(mutex_);
  released_.wait(lock, [&] { return free_items_ > 0 && free_bytes_ >= bytes; });
  free_bytes_ -= bytes;
  --free_items_;
  return {this, [bytes](Admission* admission) {
            const std::lock_guard releasing(admission->mutex_);
            admission->free_bytes_ += bytes;
            ++admission->free_items_;
            admission->released_.notify_all();
          }};
}

std::uint64_t memory_for_items(std::optional<std::uint64_t> limit, int threads) {
  if (!limit) return installed_bytes() / 2;

  malloc_trim(0);
  // Code that is not paged in yet, stacks and small allocations.
  const std::uint64_t overhead = resident_bytes() + (16 << 20) + threads * std::uint64_t{2 << 20};
  if (*limit <= overhead) {
    throw Error(fmt::format("--memory {} leaves nothing to work with", in_bytes(double(*limit))),
                fmt::format("The program and this job's plan alone take {}. Allow more.",
                            in_bytes(double(overhead))));
  }
  return *limit - overhead;
}

}  // namespace recto
