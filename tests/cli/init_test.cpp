#include "host/base/file.hpp"
#include "tests/cli/archive.hpp"

namespace recto::test {
namespace {

namespace fs = std::filesystem;
using testing::AllOf;
using testing::HasSubstr;

class Init : public Archive {
 protected:
  // What an example's folder gives when its own job is replaced by that of `recto init`.
  Ended run_anew(const std::string& example) const {
    EXPECT_EQ(run_recto({"example", example, folder.path()}).status, 0);
    fs::remove(folder / "job.toml");
    fs::remove_all(folder / "coloured");
    EXPECT_EQ(run_recto({"init", folder.path()}).status, 0);
    return run();
  }
};

TEST_F(Init, WritesAJobForMarkedPhotosAndNeverReplacesOne) {
  const Ended ended = run_anew("facade");

  ASSERT_EQ(ended.status, 0) << ended.messages;
  EXPECT_EQ(counts(), "5 0 0");  // The photos overlap, so there is a block and an orthophoto too.
  EXPECT_THAT(read_file(folder / "job.toml"), HasSubstr("\nrelief = \"photos\""));
  EXPECT_LT(report()["items"][0]["check_rms_px"], 0.4);  // The marks are up to 0.3 px off.
  EXPECT_EQ(run_recto({"init", folder.path()}).status, 2);
}

TEST_F(Init, CountsNeitherRawFilesNorThumbnailsAmongThePhotos) {
  for (const char* name : {"a.jpg", "a.NEF", "a.mask.png", "@eaDir/a.jpg/SYNOPHOTO_THUMB_M.jpg"}) {
    folder.write(fs::path("shots") / name, "x");
  }

  ASSERT_EQ(run_recto({"init", folder.path()}).status, 0);
  EXPECT_THAT(read_file(folder / "job.toml"), HasSubstr("; 1 found"));
}

TEST_F(Init, WritesAJobForAMesh) {
  const Ended ended = run_anew("mesh");

  ASSERT_EQ(ended.status, 0) << ended.messages;
  EXPECT_THAT(read_file(folder / "job.toml"), HasSubstr("\nmesh = \"walls.obj\""));
  EXPECT_TRUE(fs::exists(folder / "out/model.glb"));
}

TEST_F(Init, WritesAJobForATake) {
  const Ended ended = run_anew("mocap");

  ASSERT_EQ(ended.status, 0) << ended.messages;
  EXPECT_LT(report()["items"][0]["rms_px"], 1);
}

TEST_F(Init, SaysSoWhereThereIsNothingToDo) {
  folder.write("notes.txt", "Bring the ladder.");

  EXPECT_THAT(run_recto({"init", folder.path()}).messages, HasSubstr("nothing here"));
  EXPECT_FALSE(fs::exists(folder / "job.toml"));
}

TEST_F(Init, TheBlunderInOpenDroneMapsSampleIsNamed) {
  const fs::path list = shared_path("data/photos/control-files/odm/gcp_list.txt");
  SKIP_WITHOUT(list);
  fs::create_symlink(fs::absolute(list), folder / "gcp_list.txt");
  fs::copy_file(source_path("configs/facade/photos/from-left.jpg"), folder / "IMG_0031.jpg");
  ASSERT_EQ(run_recto({"init", folder.path()}).status, 0);

  EXPECT_THAT(run().messages, AllOf(HasSubstr("gcp00 and gcp04 are"), HasSubstr("blunder")));
}

}  // namespace
}  // namespace recto::test
