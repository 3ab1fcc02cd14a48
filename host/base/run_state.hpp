// What the threads of one run share. Each thread knows the run that it works for, so that several
// runs can go on in one process, and deep loops need not be handed anything.
#pragma once

#include <atomic>
#include <cstdint>
#include <functional>
#include <memory>
#include <stop_token>
#include <thread>

namespace recto {

struct Timeline;

struct RunState {
  std::atomic<bool> stop = false;        // Lock-free, so a signal handler may set it.
  std::uint64_t memory_limit_bytes = 0;  // On the whole process; 0 for none.
  bool is_memory_limit_asked = false;    // Otherwise it is what the machine has.
  std::shared_ptr<Timeline> timeline;    // Null unless the run is traced.
};

// The run that this thread works for, or null.
[[nodiscard]] RunState* current_run();

// Calls `work` in a TBB arena of its own, all of whose threads work for `run`. There are at most
// `threads` of them, and no more than in the caller's arena; 0 means as many as there.
void work_for(RunState* run, int threads, const std::function<void()>& work);

// A thread that works for the caller's run, as do the loops that it starts.
[[nodiscard]] std::jthread start_thread(std::function<void(const std::stop_token&)> body);

}  // namespace recto
