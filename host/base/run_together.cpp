#include "host/base/run_together.hpp"

#include <tbb/task_arena.h>
#include <tbb/task_group.h>

#include <exception>
#include <utility>

namespace recto {
namespace {

// Set in `anywhere`, whose isolation holds no other tasks. A second would shut out its helper.
thread_local bool is_isolated = false;

class IsolationScope {
 public:
  explicit IsolationScope(bool is_now) : was_(std::exchange(is_isolated, is_now)) {}
  ~IsolationScope() { is_isolated = was_; }

 private:
  bool was_;
};

}  // namespace

void run_together(const std::function<void()>& here, const std::function<void()>& anywhere) {
  // Cancelling a step would cut its inner loops short without a word.
  std::exception_ptr failures[2];
  const auto guarded = [](const std::function<void()>& step, std::exception_ptr& failure) {
    try {
      step();
    } catch (...) {
      failure = std::current_exception();
    }
  };
  const IsolationScope outside(false);
  tbb::this_task_arena::isolate([&] {
    tbb::task_group group;
    group.run([&] {
      const IsolationScope inside(true);
      guarded(anywhere, failures[0]);
    });
    guarded(here, failures[1]);
    group.wait();
  });
  for (const std::exception_ptr& failure : failures) {
    if (failure) std::rethrow_exception(failure);
  }
}

void run_isolated(const std::function<void()>& loop) {
  const bool needs_none = is_isolated;
  const IsolationScope within_loop(false);
  needs_none ? loop() : tbb::this_task_arena::isolate(loop);
}

}  // namespace recto
