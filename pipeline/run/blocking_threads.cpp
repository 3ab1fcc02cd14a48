#include "pipeline/run/blocking_threads.hpp"

#include <utility>

#include "host/base/run_state.hpp"

namespace recto {

BlockingThreads::BlockingThreads(std::size_t count) {
  for (std::size_t thread = 0; thread < count; ++thread) {
    threads_.push_back(start_thread([this](const std::stop_token& stop) { serve(stop); }));
  }
}

void BlockingThreads::post(Task task) {
  const std::lock_guard lock(mutex_);
  tasks_.push_back(std::move(task));
  posted_.notify_one();
}

void BlockingThreads::serve(const std::stop_token& stop) {
  for (;;) {
    std::unique_lock lock(mutex_);
    if (!posted_.wait(lock, stop, [&] { return !tasks_.empty(); })) return;
    const Task task = std::move(tasks_.front());
    tasks_.pop_front();
    lock.unlock();
    task();
  }
}

}  // namespace recto
