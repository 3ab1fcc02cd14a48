#include "host/base/parallel.hpp"

#include <tbb/parallel_for.h>
#include <tbb/task_arena.h>

#include <atomic>
#include <exception>
#include <mutex>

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
  tbb::this_task_arena::isolate([&] { tbb::parallel_for(0, count, try_step, context); });
  if (failure) std::rethrow_exception(failure);
}

}  // namespace recto
