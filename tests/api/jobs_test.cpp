#include <gtest/gtest.h>

#include <future>

#include "api/recto.hpp"
#include "host/base/file.hpp"
#include "tests/support/process.hpp"

namespace recto::test {
namespace {

TEST(RunJob, SeveralGoOnAtOnceAndEachMakesWhatTheProgramMakes) {
  const TempFolder folder;
  ASSERT_EQ(run_recto({"example", "mocap", folder.path()}).status, 0);
  ASSERT_EQ(run_recto({"run", folder / "job.toml"}).status, 0);

  std::vector<std::future<v1::RunResult>> runs;
  for (const int threads : {0, 1, 2, 64}) {
    const v1::RunOptions options{.output = folder / std::to_string(threads), .threads = threads};
    runs.push_back(std::async(std::launch::async, v1::run_job, folder / "job.toml", options));
  }

  for (std::future<v1::RunResult>& run : runs) {
    const v1::RunResult result = run.get();
    EXPECT_EQ(result.done, 1);
    EXPECT_EQ(read_file(result.output / "walk.csv"), read_file(folder / "out/walk.csv"));
  }
}

}  // namespace
}  // namespace recto::test
