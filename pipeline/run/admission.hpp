// Bounds what is in flight, by bytes and by count.
#pragma once

#include <condition_variable>
#include <cstdint>
#include <filesystem>
#include <functional>
#include <memory>
#include <mutex>
#include <optional>

#include "host/base/memory_limit.hpp"

namespace recto {

class Admission {
 public:
  // Gives its bytes back when destroyed, on whatever path the item takes.
  using Lease = std::unique_ptr<Admission, std::function<void(Admission*)>>;

  Admission(std::uint64_t bytes, int items) : free_bytes_(bytes), free_items_(items) {}

  // Blocks, so it must not be called on a TBB worker. `bytes` must be within the total.
  [[nodiscard]] Lease admit(std::uint64_t bytes);

 private:
  std::mutex mutex_;
  std::condition_variable released_;
  std::uint64_t free_bytes_;
  int free_items_;
};

// What the machine, or the container, has.
[[nodiscard]] std::uint64_t installed_bytes();

// The bytes that items may share, so that the whole process stays within `limit`. Without a limit
// it is half of what the machine, or the container, has.
[[nodiscard]] std::uint64_t memory_for_items(std::optional<std::uint64_t> limit, int threads);

// Containers and Slurm both limit memory through a control group, or one of its parents.
// The least limit of cgroup v1 or v2 on this process, or UINT64_MAX. `root` holds proc and sys.
[[nodiscard]] std::uint64_t cgroup_memory_bytes(const std::filesystem::path& root = "/");

}  // namespace recto
