// What a run does with the files that it finds in its output folder.
#include <gmock/gmock.h>

#include "pipeline/json/json.hpp"
#include "tests/pipeline/run/fake_work.hpp"

namespace recto::test {
namespace {

namespace fs = std::filesystem;
using testing::AllOf;
using testing::Contains;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::Pair;

class SharedFolder : public FakeRun {
 protected:
  using Contents = std::map<std::string, std::string>;

  // Replaces the plan's item of this name by one that writes these files.
  void set_item(const std::string& name, const Contents& files) {
    for (const PlannedItem& other : std::exchange(plan.items, {})) {
      if (other.name != name) plan.items.push_back(other);
    }
    PlannedItem& item = add(name, {.produce = [files](WorkContext& context, Backend&) {
                              for (const auto& [file, text] : files)
                                write_file(context.stage(file), text);
                            }});
    for (const auto& [file, text] : files) {
      item.outputs.push_back(file);
      item.fingerprint.add(file).add(text);
    }
  }

  // Runs, and returns what the files that it set aside hold, by their former names.
  Contents run_for_moved() {
    Contents moved;
    last = run();
    for (const MovedFile& file : last.set_aside) moved[file.file] = text_of(file.moved_to);
    return moved;
  }

  std::string text_of(const std::string& file) const { return read_file(options.output / file); }
  bool has(const std::string& file) const { return exists(options.output / file); }

  RunResult last;
};

TEST_F(SharedFolder, AnotherProgramsFileIsSetAsideAndNamed) {
  folder.write("out/walk.c3d", "recorded");
  set_item("walk", {{"walk.c3d", "solved"}});

  EXPECT_THAT(check_plan(plan, options, devices).warnings,
              ElementsAre(AllOf(HasSubstr("walk.c3d would be moved"), HasSubstr("not written"))));
  EXPECT_EQ(text_of("walk.c3d"), "recorded");
  EXPECT_THAT(run_for_moved(), ElementsAre(Pair("walk.c3d", "recorded")));
  EXPECT_EQ(text_of("walk.c3d"), "solved");

  const Json report = Json::parse(text_of("report.json"));
  const std::string moved_to = last.set_aside[0].moved_to;
  EXPECT_EQ(report["set_aside"][0]["moved_to"], moved_to);
  EXPECT_THAT(report["warnings"][0].get<std::string>(), HasSubstr("walk.c3d was moved"));
  EXPECT_THAT(text_of(fs::path(moved_to).parent_path().string() + ".txt"), HasSubstr(moved_to));
}

TEST_F(SharedFolder, NothingThatIsSetAsideReplacesAnythingSetAsideBefore) {
  set_item("a", {{"a.tif", "made"}});
  run();
  std::vector<std::string> places;
  for (const char* drawing : {"first", "second", "third"}) {
    folder.write("out/a.tif", drawing);
    EXPECT_THAT(run_for_moved(), ElementsAre(Pair("a.tif", drawing)));
    EXPECT_THAT(last.warnings, ElementsAre(HasSubstr("changed since this job wrote it")));
    places.push_back(last.set_aside[0].moved_to);
  }
  EXPECT_EQ(text_of(places[0]) + text_of(places[1]), "firstsecond");
}

TEST_F(SharedFolder, TheJobsOwnFilesAreReplacedWithoutAWord) {
  set_item("a", {{"a.tif", "coarse"}, {"a.tfw", "2"}});
  run();
  fs::copy(options.output, folder / "copy", fs::copy_options::recursive);
  options.output = folder / "copy";
  set_item("a", {{"a.tif", "fine"}, {"a.tfw", "1"}});

  EXPECT_THAT(check_plan(plan, options, devices).warnings, IsEmpty());
  EXPECT_THAT(run_for_moved(), IsEmpty());
  EXPECT_FALSE(has("set-aside"));
}

TEST_F(SharedFolder, WithoutItsJournalOnlyWhatDiffersIsSetAside) {
  set_item("a", {{"a.tif", "same"}, {"a.json", "old"}});
  run();
  fs::remove(options.output / ".recto/journal-all");
  set_item("a", {{"a.tif", "same"}, {"a.json", "new"}});
  EXPECT_THAT(run_for_moved(), ElementsAre(Pair("a.json", "old")));
}

TEST_F(SharedFolder, WhatDescribedTheOldImageDoesNotStayBesideTheNew) {
  set_item("a", {{"a.tif", "coarse"}, {"a.tfw", "2"}});
  run();
  folder.write("out/a.tif.ovr", "overviews");
  folder.write("out/notes.txt", "mine");
  set_item("a", {{"a.tif", "fine"}});

  EXPECT_THAT(run_for_moved(), ElementsAre(Pair("a.tfw", "2"), Pair("a.tif.ovr", "overviews")));
  EXPECT_TRUE(has("notes.txt"));
}

TEST_F(SharedFolder, AWorldFileWithoutItsImageDoesNotPlaceANewOne) {
  folder.write("out/a.TFW", "of another image");
  set_item("a", {{"a.tif", "new"}});
  EXPECT_THAT(run_for_moved(), ElementsAre(Pair("a.TFW", "of another image")));

  // One that was made for this very image stays.
  folder.write("out/a.tfw", "mine");
  options.force = true;
  EXPECT_THAT(run_for_moved(), IsEmpty());
}

TEST_F(SharedFolder, WhatTheFirstReleaseLeftBehindIsSetAside) {
  for (const char* name : {"a.jpg", "a.tif", "a.tfw"}) folder.write(fs::path("out") / name, "a");
  // The hash is that of "a". The line that listed the world file is lost.
  folder.write("out/.recto/journal-all", R"({"format":1}
{"item":"a","fingerprint":1,"outputs":[["a.jpg",1,16629034431890738719,1,""]]}
{"item":"a","fingerprint":2,"outputs":[["a.tif",1,16629034431890738719,2,""]]})");
  set_item("a", {{"a.tif", "a"}});
  EXPECT_THAT(run_for_moved(), ElementsAre(Pair("a.jpg", "a"), Pair("a.tfw", "a")));
}

TEST_F(SharedFolder, AnItemThatFailsOrIsWithdrawnLeavesNothingUnderItsNames) {
  for (const std::string name : {"early", "late", "gone", "kept"}) add(name);
  run();
  plan.items = {};
  add("early").failure = "its marks are gone";
  add("late", {.read = [](WorkContext&) { throw Error("it is cut short", ""); }})
      .fingerprint.add(1);
  add("kept");
  EXPECT_THAT(check_plan(plan, options, devices).warnings,
              ElementsAre(HasSubstr("gone.txt would"), HasSubstr("early.txt would")));

  EXPECT_THAT(run_for_moved(), ElementsAre(Pair("early.txt", "early"), Pair("gone.txt", "gone"),
                                           Pair("late.txt", "late")));
  EXPECT_TRUE(has("kept.txt"));

  // The names are free again.
  folder.write("out/gone.txt", "mine");
  folder.write("out/early.txt", "mine");
  EXPECT_THAT(run_for_moved(), IsEmpty());
}

TEST_F(SharedFolder, ShardsSetAsideEachWithdrawnItemOnce) {
  for (int i = 0; i < 12; ++i) add(std::to_string(i));
  run();
  plan.items = {};
  add("0"), add("1");
  for (const int shard : {2, 0, 1}) {
    options.shard = {shard, 3};
    run();
  }
  EXPECT_EQ(Json::parse(text_of("report.json"))["set_aside"].size(), 10);
  folder.write("out/7.txt", "mine");
  options.shard = {};
  EXPECT_THAT(run_for_moved(), IsEmpty());
}

TEST_F(SharedFolder, AResultThatTheJobNowReadsStaysWhereItIs) {
  set_item("cameras", {{"cameras.toml", "solved"}});
  run();
  plan.items = {};
  plan.inputs = {options.output / "cameras.toml"};
  add("take");
  EXPECT_THAT(run_for_moved(), IsEmpty());
}

TEST_F(SharedFolder, AnOutputPassesFromOneItemToAnother) {
  set_item("old", {{"a.tif", "of the JPG"}});
  run();
  plan.items = {};
  set_item("new", {{"a.tif", "of the jpg"}});
  EXPECT_THAT(run_for_moved(), ElementsAre(Pair("old.txt", "old")));
  EXPECT_EQ(run_for_statuses(), "s");
}

TEST_F(SharedFolder, AnotherJobLosesNothingAndKeepsWhatIsNotInTheWay) {
  set_item("walk", {{"walk.csv", "Monday"}, {"walk.c3d", "Monday"}});
  add("jump");
  run();
  const std::string first_report = text_of("report.json");
  options.job_file = folder.write("tuesday.toml", "");
  plan.items = {};
  set_item("walk", {{"walk.csv", "Tuesday"}});

  const Contents moved = run_for_moved();

  EXPECT_THAT(moved,
              AllOf(Contains(Pair("walk.csv", "Monday")), Contains(Pair("walk.c3d", "Monday")),
                    Contains(Pair("report.json", first_report))));
  EXPECT_THAT(last.warnings, ElementsAre(HasSubstr("another job (job.toml)")));
  EXPECT_TRUE(has("jump.txt"));
  EXPECT_THAT(run_for_moved(), IsEmpty());
}

TEST_F(SharedFolder, ARenamedJobIsUpToDateAndACopiedOneSparesTheFirstsFiles) {
  const fs::path first = folder.write("job.toml", "");
  set_item("a", {{"a.tif", "1"}});
  set_item("b", {{"b.tif", "1"}});
  run();
  options.job_file = folder.write("renamed.toml", "");
  EXPECT_EQ(run_for_statuses(), "ss");

  set_item("a", {{"a.tif", "2"}});
  EXPECT_THAT(run_for_moved(), Contains(Pair("a.tif", "1")));
  fs::remove(first);
  set_item("b", {{"b.tif", "2"}});
  EXPECT_THAT(run_for_moved(), IsEmpty());
}

TEST_F(SharedFolder, AReportThatIsNotTheJobsOwnIsSetAside) {
  add("a");
  folder.write("out/report.html", "the conservator's");
  EXPECT_THAT(run_for_moved(), ElementsAre(Pair("report.html", "the conservator's")));
  folder.write("out/report.json", "annotated");
  EXPECT_THAT(run_for_moved(), ElementsAre(Pair("report.json", "annotated")));
  EXPECT_THAT(run_for_moved(), IsEmpty());
}

TEST_F(SharedFolder, AFileThatAppearsDuringTheWorkOrAfterAKillIsSparedToo) {
  add("a", {.read = [&](WorkContext&) { folder.write("out/a.txt", "meanwhile"); }});
  EXPECT_THAT(run_for_moved(), ElementsAre(Pair("a.txt", "meanwhile")));

  add("b");
  die_with_finished("b");
  folder.write("out/b.txt", "afterwards");
  EXPECT_THAT(run_for_moved(), ElementsAre(Pair("b.txt", "afterwards")));
  EXPECT_EQ(last.count(Status::skipped), 2);
}

TEST_F(SharedFolder, AFileThatCannotBeSetAsideFailsItsItemAndStays) {
  folder.write("out/a.txt", "mine");
  folder.write("out/set-aside", "a file where the folder should be");
  add("a");
  add("b");
  EXPECT_EQ(run_for_statuses(), "fd");
  EXPECT_EQ(text_of("a.txt"), "mine");
}

}  // namespace
}  // namespace recto::test
