// Plans whose work is a test's own function.
#pragma once

#include <gtest/gtest.h>

#include <functional>
#include <string>

#include "host/base/file.hpp"
#include "host/base/run_state.hpp"
#include "host/base/stop.hpp"
#include "pipeline/plan/version.hpp"
#include "pipeline/run/run_plan.hpp"
#include "pipeline/store/output_store.hpp"
#include "tests/support/folders.hpp"

namespace recto::test {

struct FakeSteps {
  std::function<void(WorkContext&)> read = [](WorkContext&) {};
  std::function<void(WorkContext&)> prepare = [](WorkContext&) {};
  std::function<void(WorkContext&, Backend&)> produce = [](WorkContext&, Backend&) {};
};

// Writes its name into the file `<name>.txt`, and then runs the test's `produce`.
class FakeWork final : public Work {
 public:
  FakeWork(std::string name, FakeSteps steps) : name_(std::move(name)), steps_(std::move(steps)) {}

  void read(WorkContext& context) override { steps_.read(context); }
  void prepare(WorkContext& context) override { steps_.prepare(context); }
  void produce(WorkContext& context, Backend& backend) override {
    write_file(context.stage(name_ + ".txt"), name_);
    steps_.produce(context, backend);
  }

 private:
  std::string name_;
  FakeSteps steps_;
};

class FakeRun : public testing::Test {
 protected:
  PlannedItem& add(const std::string& name, const FakeSteps& steps = {}) {
    return plan.items.push_back(
        PlannedItem{.name = name, .outputs = {name + ".txt"}, .start = [name, steps] {
                      return std::make_unique<FakeWork>(name, steps);
                    }});
  }

  RunResult run() {
    RunState state;
    RunResult result;
    work_for(&state, 0, [&] { result = run_plan(plan, options, devices, *observer); });
    return result;
  }

  // One letter for each item: done, skipped, failed or pending.
  std::string run_for_statuses() {
    std::string letters;
    for (const Outcome& outcome : run().outcomes) letters += "pdsf"[int(outcome.status)];
    return letters;
  }

  // Leaves the folder as a process would that died between finishing an item and committing it.
  // Returns the staged file.
  std::filesystem::path die_with_finished(const std::string& name) {
    const OutputFolder held(options.output, {}, options.job_file);
    History history(options.output, held.job());
    SetAside aside(options.output, SetAside::Mode::moving);
    OutputStore store(held, history, plan, aside);
    write_file(store.staging() / "0-0.part", name);
    JournalRecord record{.item = name,
                         .outputs = {{.path = name + ".txt", .staged_as = "0-0.part"}},
                         .inputs = InputHashes().describe({}),
                         .program = source_hash()};
    store.note_finished(record);
    return store.staging() / "0-0.part";
  }

  TempFolder folder;
  Plan plan;
  RunObserver silent, *observer = &silent;
  RunOptions options{folder / "out", folder / "job.toml"};
  Devices devices = open_devices({DeviceChoice::Kind::cpu}, 3);
};

}  // namespace recto::test
