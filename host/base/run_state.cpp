#include "host/base/run_state.hpp"

#include <tbb/global_control.h>
#include <tbb/task_arena.h>
#include <tbb/task_scheduler_observer.h>

#include <algorithm>
#include <mutex>
#include <set>
#include <utility>

namespace recto {
namespace {

// Atomic, since the end of a run clears it in the workers that still idle in its arena.
constinit thread_local std::atomic<RunState*> run_of_thread = nullptr;

// TBB's workers serve every arena of the process in turn.
class WorkerRoll final : public tbb::task_scheduler_observer {
 public:
  WorkerRoll(tbb::task_arena& arena, RunState* run) : task_scheduler_observer(arena), run_(run) {
    observe();
  }

  // TBB does not report the workers that leave after this.
  ~WorkerRoll() override {
    {
      const std::lock_guard lock(mutex_);
      run_ = nullptr;
      for (std::atomic<RunState*>* worker : present_) *worker = nullptr;
    }
    observe(false);
  }

  void on_scheduler_entry(bool is_worker) override {
    if (!is_worker) return;
    const std::lock_guard lock(mutex_);
    run_of_thread = run_;
    present_.insert(&run_of_thread);
  }

  void on_scheduler_exit(bool is_worker) override {
    if (!is_worker) return;
    const std::lock_guard lock(mutex_);
    run_of_thread = nullptr;
    present_.erase(&run_of_thread);
  }

 private:
  std::mutex mutex_;
  RunState* run_;
  std::set<std::atomic<RunState*>*> present_;
};

}  // namespace

RunState* current_run() { return run_of_thread.load(std::memory_order_relaxed); }

void work_for(RunState* run, int threads, const std::function<void()>& work) {
  // TBB prints a warning if an arena asks for more than the process allows.
  const int most = std::min(
      tbb::this_task_arena::max_concurrency(),
      int(tbb::global_control::active_value(tbb::global_control::max_allowed_parallelism)));
  tbb::task_arena arena(threads > 0 ? std::min(threads, most) : most);
  arena.initialize();
  const WorkerRoll workers(arena, run);
  arena.execute([&] {
    struct Restore {
      RunState* earlier;
      ~Restore() { run_of_thread = earlier; }
    };
    const Restore restore{run_of_thread.exchange(run)};
    work();
  });
}

std::jthread start_thread(std::function<void(const std::stop_token&)> body) {
  return std::jthread([run = current_run(), threads = tbb::this_task_arena::max_concurrency(),
                       body = std::move(body)](const std::stop_token& closing) {
    work_for(run, threads, [&] { body(closing); });
  });
}

}  // namespace recto
