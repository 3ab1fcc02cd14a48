#include <fmt/format.h>
#include <gmock/gmock.h>

#include "pipeline/store/line_files.hpp"
#include "tests/pipeline/run/fake_work.hpp"
#include "tests/support/errors.hpp"

namespace recto::test {
namespace {

namespace fs = std::filesystem;
using testing::ElementsAre;
using testing::HasSubstr;

class Journal : public FakeRun {
 protected:
  Journal() {
    for (const char* name : {"a", "sub/b", "caf\xe9"}) add(name);
  }

  fs::path journal() const { return state_folder(options.output) / "journal-all"; }
};

TEST_F(Journal, OnlyWhatChangedIsRedone) {
  EXPECT_EQ(run_for_statuses(), "ddd");
  EXPECT_EQ(run_for_statuses(), "sss");
  plan.items.edit(1).fingerprint.add(7);
  EXPECT_EQ(run_for_statuses(), "sds");
  options.force = true;
  EXPECT_EQ(run_for_statuses(), "ddd");
}

TEST_F(Journal, ADeletedOrAlteredOutputIsMadeAgainAndACopiedOneIsNot) {
  run();
  fs::copy(options.output, folder / "moved", fs::copy_options::recursive);
  options.output = folder / "moved";
  EXPECT_EQ(run_for_statuses(), "sss");

  fs::remove(options.output / "sub/b.txt");
  const auto written = fs::last_write_time(options.output / "a.txt");
  write_file(options.output / "a.txt", "b");
  fs::last_write_time(options.output / "a.txt", written);
  EXPECT_EQ(run_for_statuses(), "dds");
  EXPECT_EQ(read_file(options.output / "a.txt"), "a");
}

TEST_F(Journal, AnItemThatIsUpToDateKeepsItsFigures) {
  const Findings figures{.warnings = {"a warning"},
                         .error_px = 0.25,
                         .summary = "0.25 px",
                         .result = {StoredJson{R"({"rms_px":0.25})"}}};
  add("take", {.produce = [&](WorkContext& context, Backend&) { context.findings() = figures; }});
  run();

  const Outcome again = run().outcomes[plan.items.size() - 1];

  EXPECT_EQ(again.status, Status::skipped);
  EXPECT_EQ(again.findings, figures);
  EXPECT_THAT(again.outputs, ElementsAre("take.txt"));
}

TEST_F(Journal, ATornLastLineCostsOnlyItsItem) {
  run();
  fs::resize_file(journal(), fs::file_size(journal()) - 9);
  EXPECT_EQ(run().count(Status::done), 1);
  EXPECT_EQ(run_for_statuses(), "sss");
}

TEST_F(Journal, DoesNotGrowWithReruns) {
  options.force = true;
  for (int night = 0; night < 8; ++night) run();
  EXPECT_LE(read_journal(journal()).size(), 9);
}

TEST_F(Journal, AFinishedItemSurvivesAKill) {
  die_with_finished("a");
  EXPECT_EQ(run_for_statuses(), "sdd");
  EXPECT_EQ(read_file(options.output / "a.txt"), "a");
}

TEST_F(Journal, AFileThatAPowerCutToreNeverGetsItsName) {
  write_file(die_with_finished("a"), std::string(1, '\0'));
  EXPECT_EQ(run_for_statuses(), "ddd");
  EXPECT_EQ(read_file(options.output / "a.txt"), "a");
}

TEST_F(Journal, ReadsFormatOneAsItIsStored) {
  folder.write("out/a.txt", "a");
  // The hash is the 64-bit XXH3 of "a": e6c632b61e964e1f.
  folder.write("out/.recto/journal-all",
               "{\"format\":1}\n"
               R"({"item":"a","fingerprint":0,"outputs":[["a.txt",1,16629034431890738719,1,""]]})");
  plan.items.edit(0) = {.name = "a", .failure = "its marks are gone"};

  const RunResult result = run();

  // Only a file that is known as the job's own goes with its failure.
  ASSERT_EQ(result.set_aside.size(), 1);
  EXPECT_EQ(result.set_aside[0].file, "a.txt");
}

TEST_F(Journal, ALaterFormatIsLeftAlone) {
  folder.write("out/.recto/journal-all", "{\"format\":3}\n");
  EXPECT_THAT(error_of([&] { return run(); }), HasSubstr("Use the newer recto"));
  EXPECT_EQ(read_file(journal()), "{\"format\":3}\n");
}

TEST_F(Journal, AnInputCountsByItsContent) {
  const fs::path photo = folder.write("photos/a.tif", "north");
  const auto taken = fs::last_write_time(photo);
  plan.items.edit(0).fingerprint.add_file(photo);
  run();

  fs::copy(folder / "photos", folder / "copied");
  plan.items.edit(0).fingerprint = Fingerprint().add_file(folder / "copied/a.tif");
  EXPECT_EQ(run_for_statuses(), "sss");

  plan.items.edit(0).fingerprint = Fingerprint().add_file(photo);
  EXPECT_EQ(run_for_statuses(), "sss");
  write_file(photo, "south");
  fs::last_write_time(photo, taken);
  EXPECT_EQ(run_for_statuses(), "dss");
}

TEST_F(Journal, AnInputThatChangesDuringTheWorkIsNoticedByTheNextRun) {
  const fs::path photo = folder.write("a.tif", "north");
  add("edited", {.prepare = [&](WorkContext&) { write_file(photo, "south"); }})
      .fingerprint.add_file(photo);
  run();
  EXPECT_EQ(run_for_statuses(), "sssd");
}

TEST_F(Journal, AnInputWhoseStampStandsIsNotReadAgain) {
  const std::vector<std::string> files{folder.write("a.tif", "north")};
  InputRecord record = InputHashes().describe(files);
  ++record.hash;  // Only reading the file could tell.
  EXPECT_EQ(InputHashes().confirm(files, record), record);
  ++record.stamp;
  EXPECT_EQ(InputHashes().confirm(files, record), std::nullopt);
}

TEST_F(Journal, WhatAnotherVersionMadeIsMadeAgain) {
  run();
  std::vector<JournalRecord> records = read_journal(journal());
  records.resize(1);
  ++records[0].program;
  JournalWriter(journal()).append(records);

  const RunResult result = run();

  EXPECT_EQ(result.count(Status::done), 1);
  EXPECT_TRUE(result.set_aside.empty());
}

TEST_F(Journal, AnOutputThatCannotBePutInPlaceFailsAlone) {
  folder.write("out/sub", "a file where a folder should be");
  EXPECT_EQ(run_for_statuses(), "dfd");
}

TEST_F(Journal, AnInputIsNeverOverwrittenUnderAnyOfItsNames) {
  const fs::path input = folder.write("photos/a.txt", "precious");
  fs::create_directory_symlink(folder / "photos", options.output);
  plan.inputs = {input};

  EXPECT_THAT(error_of([&] { return run(); }), HasSubstr("would overwrite this input"));
  EXPECT_EQ(read_file(input), "precious");
}

TEST_F(Journal, ShardsShareAFolderButAWholeRunDoesNot) {
  const OutputFolder other(options.output, {1, 3}, options.job_file);
  EXPECT_THROW(run(), FolderInUse);
  options.shard = {1, 3};
  EXPECT_THROW(run(), FolderInUse);
  options.shard = {2, 3};
  EXPECT_EQ(run_for_statuses(), "ppd");
}

TEST(LineFiles, FindsLinesAgainThatCrossItsBlocksOrLieInFilesThatAreClosed) {
  const TempFolder folder;
  const std::vector<std::string> lines{"first", "", std::string(150'000, 'x'), "without an end"};
  LineFiles files;
  std::vector<LinePlace> places;
  for (int i = 0; i < 70; ++i) {
    const auto file =
        folder.write(std::to_string(i),
                     i == 0 ? fmt::format("{}", fmt::join(lines, "\n")) : fmt::format("{}\n", i));
    files.add(file, [&](std::string_view, LinePlace place) { places.push_back(place); });
  }

  ASSERT_EQ(places.size(), lines.size() + 69);
  for (std::size_t i = 0; i < lines.size(); ++i) EXPECT_EQ(files.line_at(places[i]), lines[i]);
  EXPECT_EQ(files.line_at(places.back()), "69");
}

}  // namespace
}  // namespace recto::test
