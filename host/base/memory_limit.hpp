// A run's limit on the process's memory, for work whose size shows only once it has begun.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <utility>

#include "host/base/error.hpp"

namespace recto {

// For the run that this thread works for, before it starts any other. Unless a limit is asked for,
// it is what the machine has.
void limit_memory(std::optional<std::uint64_t> asked, std::uint64_t installed_bytes);

[[nodiscard]] std::uint64_t resident_bytes();

// Whether the process can grow by so much within the limit.
[[nodiscard]] bool has_memory_for(std::uint64_t more_bytes);

// Throws, with the size that the process would reach, unless it can. `doing` begins the message:
// "reading this mesh".
void require_memory(std::uint64_t more_bytes, const std::string& doing, const Location& where = {});

// How many steps of this size fit at once. Throws as require_memory() does, if none fits.
[[nodiscard]] int steps_at_once(std::uint64_t bytes, const std::string& doing);

// For a long loop whose containers grow, now and then by doubling.
class GrowthWatch {
 public:
  explicit GrowthWatch(std::string doing, Location where = {})
      : doing_(std::move(doing)), where_(std::move(where)) {}

  // Answers a stop, and throws before the limit is passed. The need follows from the share done.
  void step(double share_done = 1) {
    if (++steps_ % steps_between_looks == 0) look(share_done);
  }

  static constexpr int steps_between_looks = 1 << 13;

 private:
  void look(double share_done);

  std::string doing_;
  Location where_;
  std::uint64_t steps_ = 0, first_bytes_ = 0;
};

// "1.5 GB", in powers of 1000.
[[nodiscard]] std::string in_bytes(double bytes);

}  // namespace recto
