// Blocks that marks alone tie, so no photo need be searched.
#include <fmt/format.h>

#include <regex>

#include "host/base/file.hpp"
#include "tests/pipeline/block/street_job.hpp"

namespace recto::test {
namespace {

using testing::AllOf;
using testing::HasSubstr;
using testing::Not;

class MarkedBlock : public StreetJob {
 protected:
  const std::string job = plain_job + std::string("ties = 'marks'\n");

  void SetUp() override { write_marks_only(); }

  void remove_rows(const std::string& file, const std::string& pattern) const {
    folder.write(file, std::regex_replace(read_file(folder / file),
                                          std::regex("\n" + pattern + "[^\n]*"), ""));
  }
  void move_point(int number, const Eigen::Vector3d& by, const char* role = "control") const {
    const Eigen::Vector3d at = street.points()[number - 1] + by;
    remove_rows("points.csv", fmt::format("P{},", number));
    append("points.csv", fmt::format("P{},{},{},{},{}\n", number, at.x(), at.y(), at.z(), role));
  }

  // The true cameras, as another program would give them in a frame of its own.
  void write_foreign_cameras() const {
    const Eigen::Isometry3d turned = Eigen::Translation3d(5, -3, 9) *
                                     Eigen::AngleAxisd(2, Eigen::Vector3d(1, 2, 3).normalized());
    Json cameras;
    for (int photo = 0; photo < street.photos; ++photo) {
      Json& camera = cameras[street.name_of(photo)] = true_camera(street.shot(photo), turned);
      for (Json& shift : camera["t"]) shift = 0.37 * shift.get<double>();
    }
    folder.write("foreign.json", cameras.dump());
  }

  // A hundredth of the focal length moves a camera by 50 mm.
  static constexpr double near = 0.06;
};

TEST_F(MarkedBlock, StatesSigmasThatHoldForCamerasAndLenses) {
  int within = 0, count = 0, lenses_within = 0;
  constexpr int trials = 40;
  for (street.seed = 0; street.seed < trials; ++street.seed) {
    write_marks_only();
    ASSERT_TRUE(succeeds(job));
    const Json block = item("block");
    ASSERT_EQ(block["blunders"].size(), 0U);
    for (const Json& camera : block["cameras"]) {
      const Eigen::Vector3d error = vector_of(camera["position"]) - true_centres()[camera["name"]];
      within += int((error.array().abs() < 2 * vector_of(camera["sigma"]).array()).count()),
          count += 3;
    }
    const Json& lens = block["lenses"][0];
    for (const auto& [term, truth] :
         {std::pair("fx", 620.0), {"cx", 323.0}, {"cy", 236.0}, {"k1", -0.08}})
      lenses_within += std::abs(lens["terms"][term].get<double>() - truth) <
                               2 * lens["sigmas"][term].get<double>()
                           ? 1
                           : 0;
  }
  RecordProperty("cameras_within_two_sigma", std::to_string(1.0 * within / count));
  RecordProperty("lenses_within_two_sigma", std::to_string(0.25 * lenses_within / trials));
  EXPECT_THAT(1.0 * within / count, AllOf(testing::Ge(0.90), testing::Le(0.99)));
  EXPECT_GE(0.25 * lenses_within / trials, 0.90);
}

TEST_F(MarkedBlock, CheckPointsNeverEnterTheSolution) {
  ASSERT_TRUE(succeeds(job));
  const std::string cameras = read_file(out("cameras.json"));
  EXPECT_NEAR(item("block")["sigma0_px"], 0.3, 0.03);
  move_point(3, {0, 0, 0.5}, "check");

  ASSERT_TRUE(succeeds(job));

  EXPECT_EQ(read_file(out("cameras.json")), cameras);
  const Json worst = item("block")["points"][0];
  EXPECT_EQ(worst["id"], "P3");
  EXPECT_NEAR(worst["error"][2], -0.5, 0.02);
  EXPECT_THAT(warnings(), HasSubstr("misses the check points P3"));
}

TEST_F(MarkedBlock, NamesAMistypedCoordinateOfAnySize) {
  for (const Eigen::Vector3d& slip : {Eigen::Vector3d(0, 0, 0.09), {-1, 0, 0}, {0, 900, 0}}) {
    move_point(6, slip);

    ASSERT_TRUE(succeeds(job));

    EXPECT_EQ(item("block")["blunders"], Json::array({"P6"}));
    EXPECT_THAT(warnings(), HasSubstr("the coordinates of P6 are a blunder"));
    EXPECT_LT(worst_camera_error(), near);
  }
}

TEST_F(MarkedBlock, NamesAWrongMarkAndAMistypedId) {
  for (const Eigen::Vector3d& slip : {Eigen::Vector3d(0, 0, 0.08), {0.8, 0, 0}}) {
    write_marks_only();
    remove_rows("marks.csv", "0004.jpg,P5,");
    append("marks.csv", row_of(3, "P5", street.points()[4] + slip) + "0002.jpg,Pl2,100,100\n");

    ASSERT_TRUE(succeeds(job));

    EXPECT_THAT(warnings(), AllOf(HasSubstr("the mark of P5 in 0004.jpg is a blunder"),
                                  HasSubstr("marks of Pl2 are not used")));
    EXPECT_LT(worst_camera_sigmas(), 3.5);
  }
}

TEST_F(MarkedBlock, APointWithALargeSigmaOfItsOwnHardlyCounts) {
  move_point(6, {0, 0, 0.09});
  const std::string rows =
      std::regex_replace(read_file(folder / "points.csv"), std::regex("\n"), ",\n");
  folder.write("points.csv", rows.substr(0, rows.size() - 1) + "100\n");
  replace("points.csv", "role,", "role,sigma (mm)");

  ASSERT_TRUE(succeeds(job));
  EXPECT_EQ(warnings(), "[]");
  EXPECT_LT(item("block")["check_rms_units"], 0.02);

  replace("points.csv", ",100\n", ",poor\n");
  EXPECT_THAT(run(job).messages, HasSubstr("points.csv:13"));
}

TEST_F(MarkedBlock, RefusesControlThatIsTooLittleOrContradictsItself) {
  remove_rows("marks.csv", "[^,]*,P([3-9]|1[01]),");
  move_point(2, {0, 0, -2});
  EXPECT_THAT(run(job).messages, HasSubstr("contradict their marks of P1, P12 and P2"));

  remove_rows("marks.csv", "[^,]*,P2,");
  EXPECT_THAT(run(job).messages,
              AllOf(HasSubstr("marks of only P1 and P12"), HasSubstr("Mark three control points")));
  EXPECT_FALSE(exists(out("cameras.json")));
}

TEST_F(MarkedBlock, CoplanarControlAndTiesFarFromTheOriginAreEnough) {
  street.recess = 0;
  write_marks_only(0.1, 0);
  const Eigen::Vector3d offset(500'000, 5'400'000, 300);
  for (int number = 1; number <= 12; ++number) move_point(number, offset);

  ASSERT_TRUE(succeeds(std::regex_replace(job, std::regex("0[.]3"), "0.1")));

  const Json lens = item("block")["lenses"][0];
  const double sigma_px = lens["sigmas"]["fx"];
  EXPECT_LT(sigma_px, 0.02 * 620);
  EXPECT_NEAR(lens["terms"]["fx"], 620, 2 * sigma_px);
  EXPECT_LT(worst_camera_sigmas(offset), 3.5);
}

TEST_F(MarkedBlock, TwoGroupsArePlacedByTheirOwnControlOrNamed) {
  street.photos = 30;
  write_marks_only();
  for (int photo = 13; photo < 17; ++photo) {
    remove(folder / "photos" / street.name_of(photo));
    remove_rows("marks.csv", street.name_of(photo));
  }
  ASSERT_TRUE(succeeds(job));
  EXPECT_EQ(item("block")["oriented"], 26);
  EXPECT_LT(worst_camera_error(), 2 * near);

  remove_rows("marks.csv", "[^,]*,P([7-9]|1[0-2]),");
  EXPECT_EQ(run(job).status, 1);
  EXPECT_EQ(item("block")["oriented"], 13);
  EXPECT_THAT(item("0020.jpg")["reason"], AllOf(HasSubstr("the 13 tied photos 0018.jpg"),
                                                HasSubstr("between them and 0013.jpg")));
}

TEST_F(MarkedBlock, ATapeAndTwoLinesStandInForASurvey) {
  remove(folder / "points.csv");
  folder.write("groups.csv", "group,id\nwall,P1\nwall,P2\nwall,P11\nwall,P12\n");
  const auto distance = [&](int from, int to, double slip = 0) {
    return fmt::format("[[control.distance]]\npoints = ['P{}', 'P{}']\nlength = {}\n", from, to,
                       (street.points()[from - 1] - street.points()[to - 1]).norm() + slip);
  };
  const std::string lines =
      "[[control.line]]\ndirection = 'vertical'\npoints = ['P2', 'P1']\n"
      "[[control.line]]\ndirection = 'horizontal'\npoints = ['P1', 'P11']\n";

  ASSERT_TRUE(succeeds(job + "[control]\ngroups = 'groups.csv'\n" + lines + distance(1, 11) +
                       distance(2, 9) + distance(4, 12, 1) +
                       "[[surface]]\nname = 'wall'\ngroup = 'wall'\nmosaic = true\n"
                       "perimeter = ['P1', 'P11', 'P12', 'P2']\npixel_size = 0.02\n"));

  EXPECT_THAT(warnings(), HasSubstr("the distance from P4 to P12"));
  const Json block = item("block");
  for (const Json& camera : block["cameras"]) {
    const Eigen::Vector3d error =
        vector_of(camera["position"]) + street.points()[0] - true_centres()[camera["name"]];
    EXPECT_LT(error.norm(), std::min(2 * near, 3 * vector_of(camera["sigma"]).norm()));
  }
  EXPECT_NEAR(placed("wall").picture.width() * 0.02,
              street.points()[10].x() - street.points()[0].x(), 0.04);
}

TEST_F(MarkedBlock, WithoutAScaleItIsWrittenInUnits) {
  remove(folder / "points.csv");

  ASSERT_TRUE(succeeds(job));

  EXPECT_EQ(Json::parse(read_file(out("report.json")))["job"]["units"], "units");
  EXPECT_EQ(Json::parse(read_file(out("cameras.json")))["0001.jpg"]["units"], "units");
  EXPECT_LT(errors_in_any_frame(found_centres(), true_centres()).back(), near / 3);

  folder.write("own.json", read_file(out("cameras.json")));
  ASSERT_TRUE(succeeds("[photos]\ncameras = 'own.json'\n[block]\nadjust_cameras = false\n"));
  EXPECT_EQ(Json::parse(read_file(out("cameras.json")))["0001.jpg"]["units"], "units");

  folder.write("wall.obj", "v 0 0 0\nv 9 0 0\nv 0 0 4\nf 1 2 3\n");
  EXPECT_THAT(run(job + "[[surface]]\nkind = 'mesh'\nname = 'wall'\nmesh = 'wall.obj'\n").messages,
              HasSubstr("nothing places it in the coordinates of the mesh"));
}

TEST_F(MarkedBlock, HeldCamerasShowASlipAndAreScaledByATape) {
  write_foreign_cameras();
  const std::string held = "[photos]\ncameras = 'foreign.json'\n[block]\nadjust_cameras = false\n";
  move_point(6, {0, 0, 0.09});
  ASSERT_TRUE(succeeds(held));
  EXPECT_EQ(item("block")["blunders"], Json::array({"P6"}));

  remove(folder / "points.csv");
  ASSERT_TRUE(
      succeeds(held + fmt::format("[[control.distance]]\npoints = ['P1', 'P11']\nlength = {}\n",
                                  (street.points()[10] - street.points()[0]).norm())));
  EXPECT_NEAR((found_centres()["0008.jpg"] - found_centres()["0001.jpg"]).norm(),
              (street.shot(7).position - street.shot(0).position).norm(), 0.02);
  EXPECT_THAT(item("block")["summary"].get<std::string>(), testing::StartsWith("unchecked scale"));
}

TEST_F(MarkedBlock, MovesAnotherProgramsCamerasOntoTheControl) {
  write_foreign_cameras();
  const std::string cameras = "[photos]\ncameras = 'foreign.json'\n";

  ASSERT_TRUE(succeeds(cameras + "[block]\nties = 'marks'\n"));
  EXPECT_LT(worst_camera_error(), near);
  EXPECT_NE(item("block")["lenses"][0]["terms"]["fx"], 620);

  ASSERT_TRUE(succeeds(cameras + "[block]\nadjust_cameras = false\n"));
  EXPECT_LT(worst_camera_error(), near / 3);
  EXPECT_LT(errors_in_any_frame(found_centres(), true_centres()).back(), 1e-6);

  remove_rows("marks.csv", "[^,]*,t");
  const Ended ended =
      run(cameras + "[[surface]]\nname = 'wall'\nmosaic = true\npixel_size = 0.02\n");
  EXPECT_THAT(ended.messages, AllOf(HasSubstr("with a scale of 2.70"), Not(HasSubstr("error:"))));
  EXPECT_LT(item("wall")["check_rms_units"], 0.01);
}

TEST_F(MarkedBlock, APhotoThatMetashapeDidNotAlignJoinsItsCameras) {
  const Eigen::AngleAxisd turned(2, Eigen::Vector3d(1, 2, 3).normalized());
  std::string cameras = "<camera id='0' sensor_id='0' label='0001'/>";
  for (int photo = 1; photo < street.photos; ++photo) {
    Eigen::Isometry3d pose = turned * street.shot(photo).camera_from_site().inverse();
    pose.translation() *= 0.37;
    cameras += fmt::format(
        "<camera id='{}' sensor_id='0' label='{:04}'><transform>{}</transform></camera>", photo,
        photo + 1, fmt::join(pose.matrix().reshaped<Eigen::RowMajor>(), " "));
  }
  folder.write("cameras.xml",
               "<document><chunk><sensors><sensor id='0' type='frame'><calibration type='frame'>"
               "<resolution width='640' height='480'/><f>620</f><cx>3.5</cx><cy>-3.5</cy>"
               "<k1>-0.08</k1><k2>0.03</k2></calibration></sensor></sensors><cameras>" +
                   cameras + "</cameras></chunk></document>");

  ASSERT_TRUE(succeeds("[photos]\ncameras = 'cameras.xml'\n[block]\nties = 'marks'\n"));
  EXPECT_EQ(std::ssize(found_centres()), street.photos);
  EXPECT_LT(worst_camera_error(), near);
}

TEST_F(MarkedBlock, ItsCamerasAndItsColmapModelReadBack) {
  ASSERT_TRUE(succeeds(job + "formats = ['colmap']\n"));
  const Centres first = found_centres();
  rename(out("colmap"), folder / "both");
  copy(folder / "both", folder / "text");
  for (const char* name : {"cameras", "images", "points3D"})
    remove(folder / "text" / (name + std::string(".bin")));
  copy(out("cameras.json"), folder / "solved.json");
  remove(folder / "points.csv");

  for (const std::string cameras : {"both", "text", "solved.json"}) {
    ASSERT_TRUE(
        succeeds("[photos]\ncameras = '" + cameras + "'\n[block]\nadjust_cameras = false\n"));
    EXPECT_LT((found_centres()["0005.jpg"] - first.at("0005.jpg")).norm(), 1e-9) << cameras;
    EXPECT_NEAR(item("block")["tie_rms_px"], 0.3, 0.06) << cameras;
  }
}

}  // namespace
}  // namespace recto::test
