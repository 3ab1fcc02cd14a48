#include "host/calibration/origin.hpp"

#include <gmock/gmock.h>

#include "tests/host/calibration/studio.hpp"
#include "tests/support/errors.hpp"

namespace recto::calibration {
namespace {

using testing::HasSubstr;

const Eigen::Vector3d z_up = Eigen::Vector3d::UnitZ();

// True cameras in a world that has been turned and shifted, which the origin has to undo.
class FloorOrigin : public testing::Test {
 protected:
  FloorOrigin() { fit_.move_world(make_pose(axes_from({1, 2, 3}, {-1, 0, 0.2}), {4, -2, 7})); }

  Recording record(const Target& target, const std::vector<Pose>& poses) const {
    return record_target(target, truth_, poses, {.noise_px = 0.1});
  }

  // The largest residual of a camera's position, with the truth expressed in the expected world.
  double residual(const Origin& origin, const Pose& expected_from_true = Pose::Identity()) const {
    double worst = 0;
    for (std::size_t camera = 0; camera < truth_.size(); ++camera) {
      worst = std::max(worst, (transformed(origin.new_from_old, centre_of(fit_.cameras[camera])) -
                               transformed(expected_from_true, centre_of(truth_[camera])))
                                  .norm());
    }
    return worst;
  }

  static Pose lying(const Eigen::Vector3d& along, const Eigen::Vector3d& at) {
    return make_pose(axes_from(along, z_up), at);
  }

  std::vector<Camera> truth_ = studio_cameras(4);
  RigFit fit_{truth_};
};

TEST_F(FloorOrigin, ComesFromAnUnlabelledLFrameAmongReflections) {
  const Target frame{Target::Shape::frame,
                     {{0, 0, 0.02}, {0.2, 0, 0.02}, {0.6, 0, 0.02}, {0, 0.4, 0.02}}};
  const Recording dots = without_labels(record(frame, {40, Pose::Identity()}), truth_, 3, 1);

  EXPECT_LT(residual(find_origin(dots, fit_, z_up, 0)), 0.003);
}

TEST_F(FloorOrigin, OfAFrameWithEqualArmsHasTheCamerasAbove) {
  const Target frame{Target::Shape::frame, {{0, 0, 0}, {0.5, 0, 0}, {0, 0.5, 0}}};
  const Recording dots = without_labels(record(frame, {40, Pose::Identity()}), truth_);

  EXPECT_LT(residual(find_origin(dots, fit_, z_up, 0)), 0.003);
}

TEST_F(FloorOrigin, ComesFromAWandLaidInTwoPlaces) {
  const Recording dots = record(make_wand(three_markers),
                                {lying({1, 0, 0}, {0, 0, 0.03}), lying({0, 1, 0}, {-1, 1, 0.03})});

  const Origin origin = find_origin(dots, fit_, z_up, 0.03);

  EXPECT_LT(residual(origin), 0.01);
  EXPECT_FALSE(origin.warning);
}

TEST_F(FloorOrigin, OfAWandInOnePlaceSaysThatTheTiltIsAGuess) {
  const Origin origin = find_origin(record(make_wand(three_markers), {Pose::Identity()}), fit_,
                                    Eigen::Vector3d::UnitY(), 0);

  EXPECT_THAT(origin.warning.value_or(""), HasSubstr("tilt"));
  const Pose y_up_from_z_up{{1, 0, 0, 0}, {0, 0, 1, 0}, {0, -1, 0, 0}};
  EXPECT_LT(residual(origin, y_up_from_z_up), 0.05);
}

TEST_F(FloorOrigin, IsTheBottomLeftCornerOfABoard) {
  const Pose face_up = make_pose(Eigen::Vector3d(1, -1, -1).asDiagonal(), {0, 6 * 0.15, 0});

  EXPECT_LT(residual(find_origin(record(make_board(7, 6, 0.15, true), {face_up}), fit_, z_up, 0)),
            0.005);
}

TEST_F(FloorOrigin, IsRefusedIfTheFrameMovesOrIsAnother) {
  Recording dots = record({Target::Shape::frame, {{0, 0, 0}, {0.5, 0, 0}, {0, 0.3, 0}}},
                          {Pose::Identity(), lying({1, 0, 0}, {0.3, 0, 0})});
  const auto failure = [&] {
    return test::error_of([&] { return find_origin(dots, fit_, z_up, 0); });
  };

  EXPECT_THAT(failure(), HasSubstr("move during"));
  dots.target.markers[1].x() = 0.7;
  EXPECT_THAT(failure(), HasSubstr("not found"));
}

}  // namespace
}  // namespace recto::calibration
