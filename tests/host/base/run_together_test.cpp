#include "host/base/run_together.hpp"

#include <gmock/gmock.h>

#include <atomic>
#include <chrono>
#include <stdexcept>
#include <thread>

#include "host/base/parallel.hpp"

namespace recto::test {
namespace {

// False if that does not come about.
bool wait_until(const std::function<bool()>& condition) {
  const auto end = std::chrono::steady_clock::now() + std::chrono::seconds(30);
  while (!condition() && std::chrono::steady_clock::now() < end) std::this_thread::yield();
  return condition();
}

TEST(RunTogether, ThisThreadHelpsWithTheOtherStepsLoop) {
  if (available_threads() < 2) GTEST_SKIP() << "There is only one thread.";
  const std::thread::id this_thread = std::this_thread::get_id();
  std::atomic<bool> has_begun = false, has_helped = false;

  run_together([&] { EXPECT_TRUE(wait_until([&] { return has_begun.load(); })); },
               [&] {
                 for_each_in_parallel(4 * available_threads(), [&](int) {
                   if (std::this_thread::get_id() == this_thread) has_helped = true;
                   has_begun = true;
                   ASSERT_TRUE(wait_until([&] { return has_helped.load(); }));
                 });
               });
}

TEST(RunTogether, AFailureLetsTheOtherStepFinish) {
  std::atomic<int> done = 0;

  EXPECT_THROW(run_together([] { throw std::runtime_error("here"); },
                            [&] { for_each_in_parallel(1000, [&](int) { ++done; }); }),
               std::runtime_error);

  EXPECT_EQ(done, 1000);
}

}  // namespace
}  // namespace recto::test
