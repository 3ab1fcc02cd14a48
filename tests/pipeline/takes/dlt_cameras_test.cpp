#include <fmt/core.h>

#include <Eigen/Geometry>
#include <cmath>

#include "tests/pipeline/takes/take_runs.hpp"

namespace recto::test {
namespace {

// Three action cameras, whose pixels are written out here as each program counts them.
class DltCameras : public TakeRuns {
 protected:
  static constexpr double focal_px = 900, cx = 950, cy = 570, k1 = -0.2, k2 = 0.04, p1 = 0.004;
  static constexpr int height_px = 1080, frames = 150;

  static Eigen::Matrix<double, 3, 4> pose_of(int camera) {
    const Eigen::Vector3d centre(2 * std::cos(camera), 2 * std::sin(camera), 0.4 + 0.6 * camera);
    const Eigen::Vector3d ahead = -centre.normalized();
    const Eigen::Vector3d right = ahead.cross(Eigen::Vector3d::UnitZ()).normalized();
    Eigen::Matrix3d turn;
    turn << right.transpose(), ahead.cross(right).transpose(), ahead.transpose();
    return (Eigen::Matrix<double, 3, 4>() << turn, -turn * centre).finished();
  }

  static Eigen::Vector3d point_at(int frame) {
    return 0.6 * Eigen::Vector3d(std::sin(0.07 * frame), std::cos(0.11 * frame),
                                 std::sin(0.05 * frame + 1));
  }

  // From 0, with y from the top.
  static Eigen::Vector2d recorded_px(int camera, int frame) {
    const Eigen::Vector2d ray = (pose_of(camera) * point_at(frame).homogeneous()).hnormalized();
    const double u = ray.x(), v = ray.y(), r2 = ray.squaredNorm(), bend = 1 + r2 * (k1 + r2 * k2);
    return {cx + focal_px * (u * bend + 2 * p1 * u * v),
            cy + focal_px * (v * bend + p1 * (r2 + 2 * v * v))};
  }

  // As with DLTdv 7: from 1, with y from the bottom.
  void write_easywand_files(const std::string& coefficients, const char* digits = "{:.12g}") {
    const Eigen::Matrix3d lens{{focal_px, 0, cx + 1}, {0, -focal_px, height_px - cy}, {0, 0, 1}};
    std::string table, profile,
        own = "pt1_cam1_X,pt1_cam1_Y,pt1_cam2_X,pt1_cam2_Y,pt1_cam3_X,pt1_cam3_Y\n";
    std::string others = "frame,camera,marker,x,y\n";
    for (int entry = 0; entry < 11; ++entry) {
      for (int camera = 0; camera < 3; ++camera) {
        const Eigen::Matrix<double, 3, 4> matrix = lens * pose_of(camera);
        table += fmt::format(fmt::runtime(digits), matrix(entry / 4, entry % 4) / matrix(2, 3));
        table += camera < 2 ? ',' : '\n';
      }
    }
    for (int frame = 0; frame < frames; ++frame) {
      for (int camera = 0; camera < 3; ++camera) {
        const Eigen::Vector2d px = recorded_px(camera, frame);
        own += fmt::format("{},{}{}", px.x() + 1, height_px - px.y(), camera < 2 ? ',' : '\n');
        others += fmt::format("{},cam{},pt1,{},{}\n", frame, camera + 1, px.x(), px.y());
      }
    }
    for (const int camera : {2, 1, 3}) {
      profile += fmt::format("{} {} 1920 {} {} {} 1 {} {} {} 0 0\n", camera, focal_px, height_px,
                             cx + 1, height_px - cy, k1, k2, -p1);
    }
    folder.write(coefficients, table);
    folder.write("profile.txt", profile);
    folder.write("own.csv", own);
    folder.write("others.csv", others);
  }

  double worst_error(const std::string& cameras, const std::string& take) {
    const Ended ended = run("[cameras]\n" + cameras + "\n[[take]]\nname = 'a'\n" + take);
    EXPECT_EQ(ended.status, 0) << ended.messages;
    EXPECT_THAT(ended.messages, testing::Not(testing::HasSubstr("warning")));
    const Positions positions = positions_in(csv("a"));
    EXPECT_EQ(positions.size(), frames);
    double worst = 0;
    for (const auto& [key, position] : positions) {
      worst = std::max(worst, (position - point_at(key.first)).norm());
    }
    return worst;
  }

  bool warns_of_lenses(const std::string& cameras) {
    const Ended ended =
        run("[cameras]\n" + cameras + "\n[[take]]\nobservations = 'own.csv'\n", "check");
    return (ended.output + ended.messages).find("undistorted pixels") != std::string::npos;
  }
};

// A pixel is 2 mm here, so any slip in the counting shows.
TEST_F(DltCameras, JoinedWithTheirProfileTheySolveTracksThatCountEitherWay) {
  write_easywand_files("rig.csv");
  const std::string keyed = "file = 'rig.csv'\nintrinsics = 'profile.txt'";

  EXPECT_LT(worst_error(keyed, "observations = 'own.csv'"), 1e-5);
  EXPECT_LT(worst_error("file = ['profile.txt', 'rig.csv']", "observations = 'own.csv'"), 1e-5);
  EXPECT_LT(worst_error(keyed, "observations = 'own.csv'\ny_from = 'bottom'"), 1e-5);
  EXPECT_LT(worst_error(keyed, "observations = 'others.csv'"), 1e-5);
  EXPECT_LT(worst_error(keyed + "\ny_from = 'bottom'", "observations = 'others.csv'"), 1e-5);
}

TEST_F(DltCameras, WithoutTheirProfileTheyWarnOnlyWhereSomethingPointsToEasyWand) {
  write_easywand_files("rig.csv");
  write_easywand_files("apart/rig.csv");
  write_easywand_files("apart/rounded.csv", "{:.5g}");
  write_easywand_files("apart/monday_dltCoefs.csv");
  write_easywand_files("apart/monday-dlt-coefficients.csv");

  for (const char* name :
       {"rig", "apart/rounded", "apart/monday_dltCoefs", "apart/monday-dlt-coefficients"}) {
    EXPECT_TRUE(warns_of_lenses(fmt::format("file = '{}.csv'", name))) << name;
  }
  EXPECT_FALSE(warns_of_lenses("file = 'apart/rig.csv'"));
  EXPECT_FALSE(warns_of_lenses("file = 'rig.csv'\nundistorted = true"));
}

TEST_F(DltCameras, InitJoinsThemWithTheProfileBesideThem) {
  write_easywand_files("monday_dltCoefs.csv");

  ASSERT_EQ(run_recto({"init", folder.path()}).status, 0);
  ASSERT_EQ(run_recto({"run", folder / "job.toml"}).status, 0);

  for (const char* take : {"own", "others"}) {
    EXPECT_LT((positions_in(csv(take)).at({40, "pt1"}) - point_at(40)).norm(), 1e-5) << take;
  }
}

TEST_F(DltCameras, AProfileOfAnotherRigIsRefused) {
  write_easywand_files("rig.csv");
  folder.write("two.txt", "1 900 1920 1080 960 540 1\n2 900 1920 1080 960 540 1\n");

  EXPECT_THAT(
      run("[cameras]\nfile = ['rig.csv', 'two.txt']\n[[take]]\nobservations = 'own.csv'").messages,
      testing::HasSubstr("two.txt: there are 2 lenses for the coefficients of 3 cameras"));
}

}  // namespace
}  // namespace recto::test
