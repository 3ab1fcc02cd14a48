#include "pipeline/render/paint/source_sharing.hpp"

#include <gtest/gtest.h>

#include <atomic>

#include "host/base/run_state.hpp"

namespace recto::test {
namespace {

class SourceSharing : public testing::Test {
 protected:
  LoadedSources load(const std::vector<std::optional<std::uint64_t>>& keys) {
    return load_or_share(keys, 2, [&](int) {
      ++loads;
      return LoadedSource();
    });
  }

  std::atomic<int> loads = 0;
};

TEST_F(SourceSharing, LoadsWhatNobodyHoldsUnderTheSameKey) {
  LoadedSources first = load({1, 2, std::nullopt});
  const LoadedSources second = load({3, 1, std::nullopt});

  EXPECT_EQ(second[1], first[0]);
  EXPECT_EQ(loads, 5);

  first.clear();
  EXPECT_EQ(load({1, 2})[0], second[1]);
  EXPECT_EQ(loads, 6);
}

TEST_F(SourceSharing, RunsShareNothing) {
  const LoadedSources held = load({1});
  RunState other;

  work_for(&other, 1, [&] { EXPECT_NE(load({1})[0], held[0]); });
}

TEST_F(SourceSharing, AKeyTellsMasksAndOccludersApartButNotTheItem) {
  RenderTask task{.name = "texture", .settings = std::make_shared<ImageSettings>()};
  task.occluders[0] = std::make_shared<Mesh>();
  const RenderSource source{
      .image = {"a.jpg"}, .projectors = {{}}, .viewpoint = Camera{.width_px = 40, .height_px = 30}};
  const SourceHeaders headers(task);
  const std::uint64_t key = loading_key(source, task, headers);

  RenderSource masked = source;
  masked.masked_outlines = {{{0, 0}, {9, 0}, {0, 9}}};
  EXPECT_NE(loading_key(masked, task, headers), key);
  RenderTask view = task;
  view.name = "view";
  EXPECT_EQ(loading_key(source, view, headers), key);
  view.chart.origin.x() += 1;
  EXPECT_NE(loading_key(source, view, headers), key);
  view.chart.origin = task.chart.origin;
  view.occluders[0] = std::make_shared<Mesh>();
  EXPECT_NE(loading_key(source, view, headers), key);
}

}  // namespace
}  // namespace recto::test
