// The real program, in an output folder that has a past.
#include <csignal>

#include "host/base/file.hpp"
#include "tests/cli/archive.hpp"

namespace recto::test {
namespace {

namespace fs = std::filesystem;
using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::Key;
using testing::Not;
using testing::UnorderedElementsAre;

class UsedFolder : public Archive {
 protected:
  std::vector<std::string> set_aside() const {
    std::vector<std::string> files;
    const Json moves = report().at("set_aside");
    for (const Json& moved : moves) files.push_back(moved.at("file"));
    return files;
  }

  bool has_report() const {
    return exists(folder / "out/report.json") || exists(folder / "out/report.html");
  }

  // As commit 2b1e490 wrote it, but for report.html.
  void copy_released_folder() const {
    fs::copy(source_path("tests/cli/released-0.1.0"), folder.path(), fs::copy_options::recursive);
  }
};

TEST_F(UsedFolder, APhotoExchangedWithAnotherOfItsSizeAndDateIsRedone) {
  write_archive(3, 0.02);
  std::string other = read_file(folder / "photos/1.jpg");
  other[other.find("\xFF\xDB") + 5] ^= 4;  // The step of the blocks' mean brightness.
  folder.write("photos/1.jpg", other);
  fs::last_write_time(folder / "photos/1.jpg", fs::last_write_time(folder / "photos/0.jpg"));
  ASSERT_EQ(run().status, 0);
  fs::rename(folder / "photos/0.jpg", folder / "spare");
  fs::rename(folder / "photos/1.jpg", folder / "photos/0.jpg");
  fs::rename(folder / "spare", folder / "photos/1.jpg");

  run();
  run("fresh");

  EXPECT_EQ(counts(), "2 1 0");
  EXPECT_EQ(results(), results("fresh"));
}

TEST_F(UsedFolder, ACopyOfTheWholeProjectIsUpToDate) {
  write_archive(3, 0.02);
  ASSERT_EQ(run().status, 0);
  const TempFolder copy;
  fs::copy(folder.path(), copy.path(), fs::copy_options::recursive);

  EXPECT_THAT(run_recto({"run", copy / "job.toml"}).messages,
              AllOf(HasSubstr("0 done, 3 up to date"), Not(HasSubstr("set-aside"))));
}

TEST_F(UsedFolder, OnlyWhatTheJobNowMakesStandsUnderAFinalName) {
  write_archive(3, 0.02, "[image]\nworld_file = true");
  ASSERT_EQ(run().status, 0);
  write_archive(3, 0.04);
  fs::remove(folder / "photos/2.jpg");
  fs::resize_file(folder / "photos/1.jpg", 9000);
  EXPECT_THAT(Process(command("check", "out")).wait().messages,
              AllOf(HasSubstr("wall/0.tfw"), HasSubstr("wall/2.tif"), HasSubstr("would be moved")));

  const Ended ended = run();

  EXPECT_EQ(ended.status, 1);
  EXPECT_THAT(results(), ElementsAre(Key("0.json"), Key("0.tif")));
  EXPECT_EQ(set_aside().size(), 7);
  EXPECT_THAT(ended.messages, AllOf(HasSubstr("wall/1.tif"), HasSubstr("wall/2.tif")));
}

TEST_F(UsedFolder, CheckForeseesWhatCannotBeSetAside) {
  write_archive(2, 0.05, "");
  for (const char* file : {"out/wall", "out/wall/0.tif/notes.txt"}) {
    std::filesystem::remove_all(folder / "out");
    folder.write(file, "mine");
    for (const char* verb : {"check", "run"}) {
      const Ended ended = Process(command(verb, "out")).wait();
      EXPECT_EQ(ended.status, 1);
      EXPECT_THAT(ended.messages, AllOf(HasSubstr("wall/0.tif"), HasSubstr("has the name of")));
    }
    EXPECT_EQ(read_file(folder / file), "mine");
  }
}

TEST_F(UsedFolder, AKilledRunLeavesNoReportAndNoMerge) {
  for (const std::vector<std::string>& killed :
       {std::vector<std::string>{}, {"--shard", "1/2"}, {"--shard", "1/3"}}) {
    write_archive(60, 0.05, "[image]\nformat = \"jpeg\"");
    run("out", {"--shard", "1/2"});
    run("out", {"--shard", "2/2"});
    ASSERT_EQ(Process(command("merge", "out")).wait().status, 0);
    const auto before = results();
    write_archive(60, 0.002, "[image]\nformat = \"jpeg\"");
    EXPECT_THAT(Process(command("merge", "out")).wait().messages, HasSubstr("has changed since"));

    Process process(command("run", "out", killed));
    ASSERT_TRUE(eventually([&] { return results() != before; }));
    process.send(SIGKILL);
    ASSERT_EQ(process.wait().status, 128 + SIGKILL);

    EXPECT_FALSE(has_report());
    EXPECT_NE(Process(command("merge", "out")).wait().status, 0);
    if (has_report()) {
      EXPECT_EQ(report()["state"], "shards_unfinished");
    }
  }
}

TEST_F(UsedFolder, TheReportIsGoneWhileARunPlansAndComesBackIfItIsRefused) {
  write_archive(2, 0.02);
  ASSERT_EQ(run().status, 0);
  const Json first = report();
  folder.write("points.csv", "id,X,Y,Z\nA,0,0,three\n");
  const fs::file_time_type untouched = fs::last_write_time(folder / "out");

  EXPECT_EQ(run().status, 2);

  EXPECT_GT(fs::last_write_time(folder / "out"), untouched);
  EXPECT_EQ(report(), first);
  EXPECT_TRUE(exists(folder / "out/report.html"));
}

TEST_F(UsedFolder, TheReportNamesNoFolderAboveTheJob) {
  write_archive(2, 0.02);
  fs::resize_file(folder / "photos/1.jpg", 9000);
  File::append(folder / "marks.csv").write("absent.jpg,A,1,1\n");

  EXPECT_THAT(run().messages, HasSubstr(folder / "photos/1.jpg"));

  EXPECT_THAT(report()["items"][1]["reason"].get<std::string>(),
              testing::StartsWith("photos/1.jpg"));
  for (const char* name : {"out/report.json", "out/report.html"}) {
    EXPECT_EQ(read_file(folder / name).find(folder.path().native()), std::string::npos) << name;
  }
}

TEST_F(UsedFolder, TheElementsOfTheFirstReleaseGoIntoAScene) {
  copy_released_folder();
  folder.write("scene.toml",
               "output = 'scene'\n[[scene]]\nname = 'all'\nformats = ['obj']\n"
               "elements = ['out/wall/a.json', 'out/pier.json']\n");

  ASSERT_EQ(run_recto({"run", folder / "scene.toml"}).status, 0);

  EXPECT_THAT(read_file(folder / "scene/all.mtl"),
              AllOf(HasSubstr("map_Kd all/texture-1.jpg"), HasSubstr("map_Kd all/texture-2.jpg")));
}

TEST_F(UsedFolder, AFolderOfTheFirstReleaseIsStillTheJobsOwn) {
  copy_released_folder();
  fs::remove(folder / "photos/b.jpg");
  folder.write("out/pier.jpg", "drawn on");
  const std::string job = read_file(folder / "job.toml");
  folder.write("job.toml", job.substr(0, job.rfind("0.05")) + "0.04\n");
  EXPECT_THAT(
      Process(command("check", "out")).wait().messages,
      AllOf(HasSubstr("pier.jpg would"), Not(HasSubstr("pier.json")), Not(HasSubstr("report."))));

  EXPECT_EQ(run().status, 0);

  EXPECT_EQ(counts(), "3 0 0");
  EXPECT_THAT(set_aside(),
              UnorderedElementsAre("pier.jpg", "wall/b.jpg", "wall/b.json", "wall/b.jgw"));
  run();
  EXPECT_EQ(counts(), "0 3 0");
  EXPECT_THAT(set_aside(), IsEmpty());
}

TEST_F(UsedFolder, AnotherJobMakesASceneOfTheFirstReleasesElementsAndSparesThem) {
  copy_released_folder();
  const auto before = results();
  folder.write("scene.toml", R"([[scene]]
name = "both"
formats = ["obj"]
offset = [0, 0, 0]
elements = ["out/wall/a.json", "out/pier.json"])");

  const Ended ended = run_recto({"run", folder / "scene.toml"});

  ASSERT_EQ(ended.status, 0) << ended.messages;
  EXPECT_THAT(set_aside(), ElementsAre("report.json"));
  EXPECT_EQ(results(), before);
  EXPECT_THAT(read_file(folder / "out/both.obj"), testing::ContainsRegex("\nv 4.20* -0.50* 3"));
  EXPECT_TRUE(exists(folder / "out/both/texture-2.jpg"));

  run();
  EXPECT_THAT(set_aside(), UnorderedElementsAre("report.json", "report.html"));
}

TEST_F(UsedFolder, AnElementThatNestsWithoutEndIsRefused) {
  folder.write("deep.json",
               R"({"note": )" + std::string(200'000, '[') + std::string(200'000, ']') + '}');
  folder.write("job.toml", "[[scene]]\nname = \"s\"\nelements = [\"deep.json\"]");
  const Ended ended = run();
  EXPECT_EQ(ended.status, 2);
  EXPECT_THAT(ended.messages, HasSubstr("deep.json:1: its lists nest"));
}

}  // namespace
}  // namespace recto::test
