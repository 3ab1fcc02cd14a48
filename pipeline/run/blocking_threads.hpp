// Threads for work that waits, on a disk or a GPU, and so must not hold a TBB worker.
#pragma once

#include <condition_variable>
#include <deque>
#include <functional>
#include <mutex>
#include <thread>
#include <vector>

namespace recto {

class BlockingThreads {
 public:
  // It must not throw.
  using Task = std::function<void()>;

  explicit BlockingThreads(std::size_t count);

  void post(Task task);

 private:
  void serve(const std::stop_token& stop);

  std::mutex mutex_;
  std::condition_variable_any posted_;
  std::deque<Task> tasks_;
  std::vector<std::jthread> threads_;  // Last, so that they end before the queue does.
};

}  // namespace recto
