#include <gmock/gmock.h>

#include <random>

#include "pipeline/json/json.hpp"
#include "pipeline/results/photo_result.hpp"
#include "tests/pipeline/run/fake_work.hpp"

namespace recto::test {
namespace {

TEST(PackedRows, GiveBackRowsOfAnyLikenessAndLength) {
  std::mt19937 random(1);
  std::vector<std::vector<std::string>> given(600);
  PackedRows rows;
  for (std::vector<std::string>& texts : given) {
    // Of two letters, so that a shared start and a shared end often overlap.
    for (auto count = random() % 4; count > 0; --count) {
      std::string& text = texts.emplace_back(random() % 50 == 0 ? 300 : random() % 6, 'a');
      for (char& letter : text) letter = random() % 3 == 0 ? '\0' : 'a';
    }
    rows.add(PackedRow().put(texts, texts.empty() ? std::nullopt : std::optional(texts.back())));
  }

  for (std::size_t i = 0; i < given.size(); ++i) {
    std::vector<std::string> texts;
    std::optional<std::string> last;
    rows[i].take(texts, last);
    ASSERT_EQ(texts, given[i]);
    ASSERT_EQ(last, texts.empty() ? std::nullopt : std::optional(texts.back()));
  }
}

class PackedItems : public FakeRun {
 protected:
  PackedItems() {
    add("before");
    const auto make = [](std::size_t i) {
      const std::string name = "item-" + std::to_string(i);
      return PlannedItem{.name = name,
                         .findings = {.warnings = {"of " + name}, .error_units = 0.5 * double(i)},
                         .outputs = {name + ".txt"},
                         .fingerprint = Fingerprint().add(i)};
    };
    plan.items.add_series(3, make, [](std::size_t i, PlannedItem& item) {
      item.findings.result.edit<PhotoResult>().photo = std::to_string(i);
      item.start = [name = item.name] { return std::make_unique<FakeWork>(name, FakeSteps()); };
    });
    add("after");
  }
};

TEST_F(PackedItems, AreMadeReportedAndSkippedLikeAnyOther) {
  EXPECT_FALSE(plan.items.brief(3).start);
  EXPECT_EQ(run_for_statuses(), "ddddd");
  plan.items.edit(1).fingerprint.add("changed");
  EXPECT_EQ(plan.items.edit(2).name, "item-1");
  EXPECT_EQ(run_for_statuses(), "sdsss");

  const Json item = read_json(options.output / "report.json")["items"][3];
  EXPECT_EQ(item["outputs"], Json::array({"item-2.txt"}));
  EXPECT_EQ(item["warnings"], Json::array({"of item-2"}));
  EXPECT_EQ(item["error_units"], 1.0);
  EXPECT_EQ(item["photo"], "2");
}

TEST_F(PackedItems, AreCompletedForTheReportOfARunThatIsStopping) {
  plan.items.add_series(
      1, [](std::size_t) { return PlannedItem{.name = "failed", .failure = "it has no marks"}; },
      [](std::size_t, PlannedItem&) { throw_if_stopped(); });
  add("stopping", {.read = [](WorkContext&) { stop_this_run(); }});

  EXPECT_EQ(run().ending, Ending::interrupted);
  EXPECT_THAT(read_file(options.output / "report.json"), testing::HasSubstr("it has no marks"));
}

}  // namespace
}  // namespace recto::test
