#include "host/base/run_state.hpp"

#include <gtest/gtest.h>
#include <tbb/parallel_for.h>
#include <tbb/task_arena.h>

#include <chrono>

#include "host/base/memory_limit.hpp"
#include "host/base/stop.hpp"

namespace recto::test {
namespace {

constexpr int steps = 40;

// The steps are slow enough for TBB's workers to take some.
int steps_that_see_a_stop() {
  std::atomic<int> count = 0;
  tbb::parallel_for(0, steps, [&](int) {
    std::this_thread::sleep_for(std::chrono::microseconds(200));
    count += int(is_stopped());
  });
  return count;
}

TEST(RunState, AStopReachesEveryThreadOfItsRunAndOfNoOther) {
  const auto repeat = [](bool stop) {
    for (int round = 0; round < 20; ++round) {
      RunState run{.stop = stop};
      const auto check = [&] { EXPECT_EQ(steps_that_see_a_stop(), stop ? steps : 0); };
      work_for(&run, 0, [&] {
        check();
        start_thread([&](const std::stop_token&) { check(); }).join();
        work_for(current_run(), 2, check);
        check();
      });
      EXPECT_EQ(steps_that_see_a_stop(), 0);
    }
  };
  const std::jthread stopped(repeat, true);
  repeat(false);
}

TEST(RunState, ARunsThreadsAndMemoryAreLimitedForItAlone) {
  const int all_threads = tbb::this_task_arena::max_concurrency();
  RunState run;
  work_for(&run, 1, [&] {
    limit_memory(1000, 0);
    EXPECT_EQ(tbb::this_task_arena::max_concurrency(), 1);
    EXPECT_FALSE(has_memory_for(1));
    std::thread([&] {
      EXPECT_EQ(tbb::this_task_arena::max_concurrency(), all_threads);
      EXPECT_TRUE(has_memory_for(1));
    }).join();
  });
}

}  // namespace
}  // namespace recto::test
