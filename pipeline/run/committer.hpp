// Gathers finished items and commits them in batches, on a thread of its own, so that no worker
// waits for a sync.
#pragma once

#include <condition_variable>
#include <exception>
#include <functional>
#include <mutex>
#include <thread>
#include <vector>

#include "pipeline/run/flight.hpp"
#include "pipeline/store/output_store.hpp"

namespace recto {

class Committer {
 public:
  struct Listener {
    std::function<void(std::size_t index, Outcome)> settled;
    std::function<void()> after_batch;  // A few times a second, with or without items.
  };

  Committer(OutputStore& store, Listener listener);

  // Safe from several threads.
  void finish(Flight& flight);

  // Commits the last batch. Returns the error that stopped the run, if any did.
  std::exception_ptr close();

 private:
  // A slow disk holds up the work, and does not let finished items fill the memory.
  static constexpr std::size_t most_waiting = 4096;

  struct Finished {
    std::size_t index;
    Outcome outcome;
    JournalRecord record;
  };

  void commit_until(const std::stop_token& closing);
  void commit(std::vector<Finished> batch);
  void stop_run(const std::exception_ptr& why);

  OutputStore& store_;
  Listener listener_;
  std::mutex mutex_;
  std::condition_variable_any woken_;
  std::vector<Finished> waiting_;
  std::exception_ptr fatal_;
  std::jthread thread_;
};

}  // namespace recto
