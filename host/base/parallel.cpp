#include "host/base/parallel.hpp"

#include <tbb/parallel_for.h>
#include <tbb/task_arena.h>

#include <algorithm>
#include <atomic>
#include <exception>
#include <mutex>

#include "host/base/run_together.hpp"

namespace recto {

void for_each_in_parallel(int count, const std::function<void(int)>& step) {
  std::mutex mutex;
  std::atomic<int> first_failed = count;
  std::exception_ptr failure;
  const auto try_step = [&](int index) {
    try {
      if (index < first_failed) step(index);
    } catch (...) {
      const std::lock_guard lock(mutex);
      if (index < first_failed) first_failed = index, failure = std::current_exception();
    }
  };
  tbb::task_group_context context(tbb::task_group_context::isolated);
  run_isolated([&] { tbb::parallel_for(0, count, try_step, context); });
  if (failure) std::rethrow_exception(failure);
}

void for_each_in_parallel(int count, int most_at_once, const std::function<void(int)>& step) {
  std::atomic<int> next = 0;
  for_each_in_parallel(std::min(count, most_at_once), [&](int) {
    try {
      // A step that waits in a loop of its own must not start another meanwhile.
      for (int index = next++; index < count; index = next++) run_isolated([&] { step(index); });
    } catch (...) {
      next = count;
      throw;
    }
  });
}

int available_threads() { return tbb::this_task_arena::max_concurrency(); }

}  // namespace recto
