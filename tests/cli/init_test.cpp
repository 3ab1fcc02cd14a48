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

TEST_F(Init, TakesAFolderOfIntrinsicsForLenses) {
  for (const char* name : {"cam1/a.jpg", "cam2/a.jpg"})
    folder.write(fs::path("intrinsics") / name, "x");

  ASSERT_EQ(run_recto({"init", folder.path()}).status, 0);
  const std::string job = read_file(folder / "job.toml");
  EXPECT_THAT(job, HasSubstr("[calibration.lenses]"));
  EXPECT_THAT(job, HasSubstr("images = \"intrinsics\""));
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

class InitOfMotion : public Init {
 protected:
  std::string job_written() const {
    const Ended ended = run_recto({"init", folder.path()});
    EXPECT_EQ(ended.status, 0) << ended.messages;
    return read_file(folder / "job.toml");
  }

  void write_rig(const fs::path& name, const std::vector<std::string>& cameras) const {
    std::string text;
    for (std::size_t i = 0; i < cameras.size(); ++i) {
      text += "[" + cameras[i] +
              "]\nmatrix = [[900, 0, 640], [0, 900, 360], [0, 0, 1]]\ndistortions = [0, 0, 0, 0]\n"
              "rotation = [0, 0, 0]\ntranslation = [" +
              std::to_string(i) + ", 0, 3]\n";
    }
    folder.write(name, text);
  }
};

TEST_F(InitOfMotion, ReadsTheFirstStageOfAPose2SimProject) {
  write_rig("calibration/Calib.toml", {"cam_01", "cam_02"});
  folder.write("Config.toml", "[project]\nframe_rate = 50\n[pose]\npose_model = 'BODY_25B'\n");
  std::string person = R"({"people": [{"pose_keypoints_2d": [1)";
  for (int value = 1; value < 75; ++value) person += ", 1";
  for (const fs::path stage : {"Trial_1/pose", "Trial_1/pose-sync"}) {
    for (const std::string camera : {"cam01", "cam02"}) {
      folder.write(stage / (camera + "_json") / (camera + "_0.json"), R"({"people": []})");
      folder.write(stage / (camera + "_json") / (camera + "_1.json"), person + "]}]}");
      folder.write("Trial_1/videos/" + camera + ".mp4", "x");
    }
  }

  EXPECT_THAT(job_written(),
              AllOf(HasSubstr("name = \"Trial_1\"\nobservations = [\"Trial_1/pose/cam01_json\", "
                              "\"Trial_1/pose/cam02_json\"]\nskeleton = \"BODY_25B\""),
                    HasSubstr("\nrate = 50"), testing::Not(HasSubstr("pose-sync")),
                    testing::Not(HasSubstr("mp4"))));
}

TEST_F(InitOfMotion, GathersTracksFromAFolderForEachCamera) {
  write_rig("calibration.toml", {"side", "top"});
  for (const char* name : {"side/eat", "side/run", "top/eat", "top/run"}) {
    folder.write(std::string("monday/") + name + ".csv", "frame,marker,x,y\n0,nose,1,2\n");
  }

  EXPECT_THAT(job_written(), HasSubstr("name = \"run\"\nobservations = [\"monday/side/run.csv\", "
                                       "\"monday/top/run.csv\"]"));
}

TEST_F(InitOfMotion, CalibratesFromVideosOfADescribedBoard) {
  folder.write("board.toml",
               "board_x = 8\nboard_y = 11\nsquare_length = 24.0\n"
               "marker_length = 18.75\nmarker_bits = 4\ndict_size = 1000");
  for (const char* name : {"intrinsic/left.avi", "intrinsic/right.avi", "calibration/left.mp4",
                           "calibration/right.mp4", "walk/left.MOV", "walk/right.MOV"}) {
    folder.write(name, "x");
  }

  EXPECT_THAT(
      job_written(),
      AllOf(HasSubstr("images = \"calibration/*.mp4\"\nsquares = [8, 11]"),
            HasSubstr("\nsquare_size = 0.024 "), HasSubstr("\nmarker_size = 0.01875\n"),
            HasSubstr("\"4X4_1000\""), HasSubstr("own recording\nimages = \"intrinsic/*.avi\""),
            HasSubstr("name = \"walk\"\nimages = \"walk/*.MOV\"")));
}

TEST_F(InitOfMotion, AsksForTheLengthOfEasyWandsWand) {
  folder.write("profile.txt", "1 900 1280 720 640 360 1\n2 900 1280 720 640 360 1\n");
  folder.write("wandpts.csv", "1,2,3,4,5,6,7,8\n");
  folder.write("bkgdPts.csv", "1,2,NaN,NaN\n");

  EXPECT_THAT(job_written(),
              AllOf(HasSubstr("\nintrinsics = \"profile.txt\""),
                    HasSubstr("\nobservations = \"wandpts.csv\""),
                    HasSubstr("\nbackground = \"bkgdPts.csv\""), HasSubstr("\n# positions = ")));
  EXPECT_EQ(run().status, 2);
}

TEST_F(InitOfMotion, LabelsUnlabelledTrialsFromTheRangeOfMotion) {
  const std::string start = "PathFileType\t4\nDataRate\tUnits\n50\tmm\nFrame#\tTime\t";
  folder.write("jump.trc", start + "LKNE\n1\t0\t1\t2\t3\n");
  folder.write("s1_ROM.trc", start + "LKNE\n1\t0\t1\t2\t3\n");
  folder.write("walk.trc", start + "*1\n1\t0\t1\t2\t3\n");

  EXPECT_THAT(job_written(), AllOf(HasSubstr("tracks = \"walk.trc\"\nlabel_from = \"s1_ROM.trc\""),
                                   testing::Not(HasSubstr("tracks = \"jump"))));
}

}  // namespace
}  // namespace recto::test
