#include <gmock/gmock.h>
#include <tbb/global_control.h>

#include <atomic>
#include <set>
#include <thread>

#include <future>
#include "kernels/shared/warp.hpp"
#include "tests/pipeline/run/fake_work.hpp"

namespace recto::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using FlowGraph = FakeRun;

class FakeGpu final : public Backend {
 public:
  explicit FakeGpu(std::string name) : name_(std::move(name)) {}

  std::string name() const override { return name_; }
  bool is_gpu() const override { return true; }
  void look_up(const TexelBatch&, const DeviceImage&, const DeviceImage&) override {}
  void triangulate(const TriangulationBatch&) override {}
  void search(const EpipolarSearch&) override {}
  void search(const DescriptorSearch&) override {}
  void sweep(const HeightSweep&) override {}

  // Takes as many microseconds as the tile's column says, and leaves its pixels black.
  void warp(const WarpSource&, const WarpTile& tile) override {
    EXPECT_LE(++callers_, Card().threads) << "more threads than the card has streams";
    std::this_thread::sleep_for(std::chrono::microseconds(tile.x));
    for (int y = 0; y < tile.pixels.height; ++y) {
      std::fill_n(tile.pixels.row(y), tile.pixels.row_bytes(), 0);
    }
    --callers_;
  }

 private:
  std::string name_;
  std::atomic<int> callers_ = 0;
};

// Every seventh item fails, in each step by turns, and items overtake one another.
FakeSteps uneven_steps(int item) {
  const auto step = [item](int number) {
    std::this_thread::sleep_for(std::chrono::microseconds((item * 37 + number * 91) % 400));
    if (item % 21 == 7 * number) throw std::runtime_error("broken " + std::to_string(item));
  };
  return {[=](WorkContext&) { step(0); }, [=](WorkContext&) { step(1); },
          [=](WorkContext&, Backend& backend) {
            if (backend.is_gpu()) backend.warp({}, {.x = item * 53 % 500});
            step(2);
          }};
}

TEST_F(FlowGraph, AFailureInAnyStepCostsOneItemOnAnyDevice) {
  for (int item = 0; item < 150; ++item) add(std::to_string(item), uneven_steps(item));
  options.force = true;
  for (const int cards : {0, 3}) {
    for (int card = 0; card < cards; ++card)
      devices.cards.push_back({std::make_unique<FakeGpu>("gpu")});
    const RunResult result = run();
    for (int item = 0; item < 150; ++item) {
      const bool broken = item % 7 == 0;
      EXPECT_EQ(result.outcomes[item].reason, broken ? "broken " + std::to_string(item) : "");
      EXPECT_EQ(result.outcomes[item].status, broken ? Status::failed : Status::done);
      EXPECT_EQ(std::filesystem::exists(options.output / (std::to_string(item) + ".txt")), !broken);
    }
  }
}

TEST_F(FlowGraph, RunsOnASingleThread) {
  const tbb::global_control one(tbb::global_control::max_allowed_parallelism, 1);
  devices.threads = 1;
  for (int item = 1; item < 7; ++item) add(std::to_string(item), uneven_steps(item));
  EXPECT_EQ(run_for_statuses(), "dddddd");
}

TEST_F(FlowGraph, AdmitsNoMoreThanTheMemoryLimit) {
  constexpr std::uint64_t gigabyte = 1'000'000'000;
  std::atomic<int> in_flight = 0, most = 0;
  const FakeSteps steps{.read = [&](WorkContext&) { most = std::max<int>(most, ++in_flight); },
                        .produce =
                            [&](WorkContext&, Backend&) {
                              std::this_thread::sleep_for(std::chrono::milliseconds(3));
                              --in_flight;
                            }};
  for (int item = 0; item < 20; ++item)
    add(std::to_string(item), steps).cost.peak_bytes = 40 * gigabyte;
  add("greedy",
      {.read = [](WorkContext& context) { EXPECT_LT(context.memory_bytes(), 100 * gigabyte); }})
      .cost.peak_bytes = 500 * gigabyte;
  add("too large").cost.least_bytes = 500 * gigabyte;
  options.memory_bytes = 100 * gigabyte;

  const RunResult result = run();

  EXPECT_LE(most, 2);
  EXPECT_EQ(result.count(Status::done), 21);
  EXPECT_THAT(result.outcomes[plan.items.size() - 1].reason, HasSubstr("needs 500 GB of memory"));
}

TEST_F(FlowGraph, SeveralGpusShareTheWork) {
  std::mutex mutex;
  std::set<std::string> used;
  for (int item = 0; item < 30; ++item) {
    add(std::to_string(item), {.produce = [&](WorkContext&, Backend& backend) {
          backend.warp({}, {.x = 5000});
          const std::lock_guard lock(mutex);
          used.insert(backend.name());
        }});
  }
  for (const char* name : {"first", "second"})
    devices.cards.push_back({std::make_unique<FakeGpu>(name)});

  EXPECT_EQ(run().count(Status::done), 30);
  EXPECT_THAT(used, ElementsAre("first", "second"));
}

TEST_F(FlowGraph, AGpuErrorIsRetriedInSmallTilesAndThenOnTheCpu) {
  add("short of memory", {.produce = [](WorkContext& context, Backend&) {
        if (!context.wants_small_tiles()) throw DeviceError("out of memory");
      }});
  add("broken card", {.produce = [](WorkContext&, Backend& backend) {
        if (backend.name() == "gpu") throw DeviceError("launch failed");
      }});
  devices.cards.push_back({std::make_unique<FakeGpu>("gpu")});

  const RunResult result = run();

  EXPECT_EQ(result.count(Status::done), 2);
  EXPECT_THAT(findings_of(plan.items[0], result.outcomes[0]).warnings,
              ElementsAre("out of memory; tried again in smaller tiles"));
  EXPECT_THAT(findings_of(plan.items[1], result.outcomes[1]).warnings,
              ElementsAre(HasSubstr("smaller tiles"), "launch failed; tried again on the CPU"));
  EXPECT_THAT(result.outcomes[1].outputs, ElementsAre("broken card.txt"));
}

TEST_F(FlowGraph, TheSelfTestCatchesADeviceThatComputesWrongly) {
  FakeGpu gpu("gpu");
  EXPECT_THAT(self_test(gpu).value_or(""), HasSubstr("of a test image is 0"));
  EXPECT_EQ(self_test(*devices.cpu), std::nullopt);
}

TEST_F(FlowGraph, AStoppedItemLeavesNoFileAndIsMadeNextTime) {
  bool interrupt = true;
  add("a", {.produce = [&](WorkContext&, Backend&) {
        if (interrupt) stop_this_run();
        throw_if_stopped();
      }});

  EXPECT_EQ(run().ending, Ending::interrupted);
  EXPECT_FALSE(std::filesystem::exists(options.output / "a.txt"));
  interrupt = false;
  EXPECT_EQ(run_for_statuses(), "d");
}

TEST_F(FlowGraph, AFullDiskStopsItsOwnRunAndNoOther) {
  std::promise<void> is_under_way, other_has_ended;
  const auto wait_for_other = [&](WorkContext&) {
    is_under_way.set_value();
    other_has_ended.get_future().wait();
  };
  add("a", {.read = wait_for_other});
  auto statuses = std::async(std::launch::async, [&] { return run_for_statuses(); });
  is_under_way.get_future().wait();

  struct Other : FakeRun {
    void TestBody() override {
      add("full", {.produce = [](WorkContext&, Backend&) { write_file("/dev/full", "x"); }});
      add("later").needs = {0};
      const RunResult result = run();
      EXPECT_EQ(result.ending, Ending::disk_full);
      EXPECT_EQ(result.count(Status::pending), 2);
    }
  };
  Other().TestBody();
  other_has_ended.set_value();

  EXPECT_EQ(statuses.get(), "d");
}

TEST_F(FlowGraph, AnItemWaitsForThoseItNeedsOnTheSameShard) {
  add("first");
  add("broken", uneven_steps(0));
  add("second", {.read =
                     [](WorkContext& context) {
                       EXPECT_EQ(read_file(context.output_folder() / "first.txt"), "first");
                     }})
      .needs = {0};
  add("third").needs = {2};
  add("orphan").needs = {1};

  options.shard = {0, 2};
  EXPECT_EQ(run_for_statuses(), "dpddp");
  options.shard = {1, 2};
  EXPECT_THAT(run().outcomes[4].reason, HasSubstr("orphan needs broken, which failed"));
}

}  // namespace
}  // namespace recto::test
