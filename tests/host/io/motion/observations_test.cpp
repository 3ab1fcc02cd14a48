#include "host/base/file.hpp"
#include "host/io/motion/camera_names.hpp"
#include "tests/host/io/motion/observation_files.hpp"

namespace recto {
namespace {

using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;

using Observations = test::ObservationFiles;

TEST_F(Observations, LongTableSkipsEveryKindOfMissingValue) {
  EXPECT_THAT(read_text("frame,camera,marker,x,y,confidence\n"
                        "3,cam1,007,1.5,2,0.5\n4,cam1,a,,,\n4,cam2,a,NaN,nan,1\n5,cam1,a,0,0,0\n"
                        "-2,Cam_02,\"b,c\",7,8,\n"),
              ElementsAre("3 0 007 1.5 2 0.5", "-2 1 b,c 7 8 1"));
}

TEST_F(Observations, LongTableTakesAliasesOnlyWhereTheyAreClear) {
  EXPECT_THAT(read_text("sync_index,port,frame_index,point_id,img_loc_x,img_loc_y\n9,2,4,0,5,6\n"),
              ElementsAre("9 1 0 5 6 1"));
  const char* doubtful = "frame,camera,node,label,x,y\n1,cam1,nose,mouse,5,6\n";
  EXPECT_THAT(fault_in(doubtful), HasSubstr("columns = { marker = \"node\" }"));
  columns["marker"] = "label";
  EXPECT_THAT(read_text(doubtful), ElementsAre("1 0 mouse 5 6 1"));
}

TEST_F(Observations, TheFirstFaultIsNamedWithItsLine) {
  const std::string start = "frame,camera,marker,x,y\n1,cam1,a,5,6\n";
  EXPECT_THAT(fault_in(start + "1,cam9,a,5,6\n2,cam8,a,5,6\n"),
              AllOf(HasSubstr("take.csv:3"), HasSubstr("cam9"), HasSubstr("cam1 and cam2")));
  EXPECT_THAT(fault_in(start + "1,cam2,a,5\n"), HasSubstr("take.csv:3"));
  EXPECT_THAT(fault_in(start + "1.5,cam2,a,5,6\n"), HasSubstr("not a whole number"));
}

TEST_F(Observations, DeepLabCutWithOneAnimalOrSeveral) {
  EXPECT_THAT(read_text("scorer,s,s,s,s,s,s\nbodyparts,ear,ear,ear,tail,tail,tail\n"
                        "coords,x,y,likelihood,x,y,likelihood\n0,1,2,0.5,0,0,0\n1,,,,3,4,1\n",
                        1),
              ElementsAre("0 1 ear 1 2 0.5", "1 1 tail 3 4 1"));
  EXPECT_THAT(read_text("scorer,s,s,s,s\nindividuals,a,a,b,b\nbodyparts,ear,ear,ear,ear\n"
                        "coords,x,y,x,y\n7,1,2,3,4\n",
                        0),
              ElementsAre("7 0 a:ear 1 2 1", "7 0 b:ear 3 4 1"));
  EXPECT_THAT(fault_in("bodyparts,ear,ear,ear\ncoords,x,y,likelihood\n0,1,2,1\n1,1,2\n", 0),
              HasSubstr("take.csv:4"));
}

TEST_F(Observations, DltdvCountsEmptyRowsAsFramesButNotEmptyLines) {
  EXPECT_THAT(read_text("pt1_cam1_X,pt1_cam1_Y,pt1_cam2_X,pt1_cam2_Y\r\n"
                        "1,2,NaN,NaN\r\n,,,\r\n\r\n0,0,3,4\r\n"),
              ElementsAre("0 0 pt1 1 2 1", "2 1 pt1 3 4 1"));
  EXPECT_THAT(fault_in("pt1_cam1_X,pt1_cam1_Y,pt1_cam3_X,pt1_cam3_Y\n1,2,3,4\n"),
              HasSubstr("camera 3"));
}

TEST_F(Observations, OpenPoseTakesTheFrameFromTheNameAndRanksItsPeople) {
  folder.write("json/a2_000000000011_keypoints.json", R"({"people": []})");
  folder.write("json/a2_000000000012_keypoints.json",
               R"({"people": [{"pose_keypoints_2d": [9, 9, 0.25, 0, 0, 0]},
                              {"pose_keypoints_2d": [0, 0, 0, 3, 4, 0.5]}]})");
  EXPECT_THAT(read(folder / "json", 1), ElementsAre("12 1 1 3 4 0.5", "12 1 2:0 9 9 0.25"));

  folder.write("json/a2_000000000013_keypoints.json", "{\n\"people\": [{\"pose");
  EXPECT_THAT(test::error_of([&] { return read(folder / "json", 1); }),
              HasSubstr("13_keypoints.json:2"));
}

TEST_F(Observations, OpenPoseTakesNumbersThatJsonLacksAsMissing) {
  folder.write("json/cam1_3.json", R"({"name \" NaN": "-inf", "people": [
      {"pose_keypoints_2d": [NaN, NaN, 9, -nan, nan, nan, null, null, null]},
      {"pose_keypoints_2d": [-Infinity, 1, 1, -2, 3e-1, 0.5, 4, 5, Infinity]}]})");

  EXPECT_THAT(read(folder / "json", 0), ElementsAre("3 0 1 -2 0.3 0.5"));
}

TEST_F(Observations, SleapsTableHasARowForEachAnimalAndItsScoresAreNotRead) {
  EXPECT_THAT(read_text("track,frame_idx,instance.score,l.ear.score,l.ear.x,l.ear.y,tail.x,tail.y\n"
                        ",0,nan,,1,2,,\n\"a,b\",4,0.9,0.01,3,4,5,6\n",
                        1),
              ElementsAre("0 1 l.ear 1 2 1", "4 1 a,b:l.ear 3 4 1", "4 1 a,b:tail 5 6 1"));
  EXPECT_THAT(fault_in("track,frame_idx,ear.x,ear.y,tail.x\n,0,1,2,3\n", 0),
              HasSubstr("\"tail\" has no column for y"));
}

TEST_F(Observations, DltdvGoesByTheCamerasNamesWhereTheCalibrationHasThem) {
  const char* table = "pt1_cam1_X,pt1_cam1_Y,pt1_cam2_X,pt1_cam2_Y\n1,2,NaN,NaN\n";
  cameras = {"cam2", "cam1"};
  EXPECT_THAT(read_text(table), ElementsAre("0 1 pt1 1 2 1"));
  cameras = {"0", "1", "2"};
  EXPECT_THAT(read_text(table), ElementsAre("0 0 pt1 1 2 1"));
}

TEST_F(Observations, AFrameNumberHasALimit) {
  EXPECT_THAT(fault_in("frame,marker,x,y\n1,a,5,6\n9000000000000000000,a,5,6\n", 0),
              HasSubstr("take.csv:3: the frame number 9000000000000000000 is too large"));
}

TEST_F(Observations, SleapGivesItsNodesAndRefusesACutFile) {
  const auto file = test::shared_path("data/mocap/mouse-charuco-4cam/back.analysis.h5");
  SKIP_WITHOUT(file);

  EXPECT_THAT(read(file, 0).at(0), testing::StartsWith("0 0 track_0:Nose 804.30"));
  const auto cut = folder.write("cut.h5", read_file(file).substr(0, 20000));
  EXPECT_THAT(test::error_of([&] { return read(cut, 0); }), HasSubstr("damaged"));
}

TEST_F(Observations, NameTheirCamerasAndMayBeUnlabelledOnRequest) {
  const std::vector<ObservationSource> dots{
      {folder.write("dots.csv", "frame,camera,x,y\n1,c10,5,6\n1,c9,7,8\n2,c9,7,8\n")}};
  const auto wand =
      folder.write("wand.csv", "pt1_cam1_X,pt1_cam1_Y,pt1_cam2_X,pt1_cam2_Y\n1,2,3,4");
  EXPECT_THAT(cameras_named_in(dots[0], {}), ElementsAre("c9", "c10"));
  EXPECT_THAT(cameras_named_in({wand}, {}), ElementsAre("cam1", "cam2"));

  EXPECT_THAT(test::error_of([&] { return read(dots[0].path); }), HasSubstr("no column marker"));
  ObservationBlock all;
  read_observations(dots, {.cameras = {"c9", "c10"}, .allows_unlabelled = true},
                    [&](ObservationBlock& block) { all = block; });
  EXPECT_THAT(all.markers, ElementsAre(""));
  EXPECT_EQ(all.observations.size(), 3);
}

TEST(CameraNames, AreFoundInTheNamesOfFiles) {
  using Names = std::vector<std::string>;
  const auto cameras_of = [](const Names& files, const Names& cameras) {
    std::vector<std::optional<int>> places;
    for (const NamedCamera& named : cameras_in_names(files, cameras))
      places.push_back(named.camera);
    return places;
  };
  EXPECT_EQ(find_camera("camB", Names{"A", "B"}), 1);
  EXPECT_EQ(find_camera("Camera 02", Names{"cam1", "cam2"}), 1);
  EXPECT_THAT(cameras_of(Names{"walk3_cam10DLC_resnet50", "walk3_cam1DLC_resnet50"},
                         Names{"cam_01", "cam_02", "cam_10"}),
              ElementsAre(2, 0));
  EXPECT_THAT(cameras_of(Names{"day1/port_2", "day1/port_0"}, Names{"0", "1", "2"}),
              ElementsAre(2, 0));
  EXPECT_THAT(
      cameras_of(Names{"top.analysis", "top_left.analysis", "other"}, Names{"top_left", "top"}),
      ElementsAre(1, 0, std::nullopt));
}

}  // namespace
}  // namespace recto
