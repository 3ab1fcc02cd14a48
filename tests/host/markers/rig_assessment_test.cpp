#include "host/markers/rig_assessment.hpp"

#include <gmock/gmock.h>

#include "examples/markers/synthetic_rig.hpp"
#include "host/markers/misfit/diagnosis.hpp"
#include "kernels/cpu/cpu_backend.hpp"

namespace recto {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

class AssessRig : public testing::Test {
 protected:
  void record(int camera_count, const Flaws& flaws, int points = 1000) {
    cameras = make_camera_ring({.cameras = camera_count});
    truth = scatter_points(points, {0, 0, 1}, 2);
    sample = observe_points(cameras, truth, flaws);
  }

  // In all cameras, or in one.
  template <typename Change>
  void spoil(std::optional<int> camera, Change change) {
    for (Sighting& view : sample.views) {
      if (!camera || view.camera == camera) change(view);
    }
  }

  RigAssessment assess() {
    return assess_rig(*backend, cameras, sample, TriangulationSettings().least_ray_sine);
  }

  std::vector<std::string> causes() const {
    std::vector<std::string> found;
    for (const TakeFault& fault : diagnose(footage_of(cameras, sample)).faults) {
      found.push_back(fault.cause);
    }
    return found;
  }

  Triangulation solve(TriangulationMethod method = TriangulationMethod::robust) {
    const RigAssessment found = assess();
    return triangulate(*backend, found.rig, sample,
                       {method, found.noise.noise_px, found.noise.gate_px});
  }

  // On each axis, among the points with at most so many views.
  void expect_true_error_bars(const Triangulation& result, int most_views) {
    for (int axis = 0; axis < 3; ++axis) {
      int count = 0, covered = 0;
      for (std::size_t i = 0; i < truth.size(); ++i) {
        const TriangulatedPoint& point = result.points[i];
        if (!point.is_solved() || point.views > most_views) continue;
        ++count;
        covered += std::abs(point.position[axis] - truth[i][axis]) <= 2 * point.sigma[axis];
      }
      ASSERT_GT(count, 400);
      const double share = double(covered) / count;
      EXPECT_THAT(share, testing::AllOf(testing::Ge(0.92), testing::Le(0.975)));
      RecordProperty("covered_" + std::to_string(most_views) + "xyz"[axis], std::to_string(share));
    }
  }

  std::unique_ptr<Backend> backend = make_cpu_backend();
  std::vector<Camera> cameras;
  std::vector<Eigen::Vector3d> truth;
  Sightings sample;
};

TEST_F(AssessRig, TwelveCamerasWithATenthOfViewsWrongGiveMillimetresAndTrueErrorBars) {
  record(12, {.noise_px = 0.3, .missing_share = 0.2, .wrong_share = 0.1}, 20000);

  const Triangulation result = solve();

  int near = 0;
  double worst = 0;
  for (std::size_t i = 0; i < truth.size(); ++i) {
    const double error = (Eigen::Vector3d(result.points[i].position.data()) - truth[i]).norm();
    near += error < 0.003;
    worst = std::fmax(worst, error);
  }
  EXPECT_GE(near, 0.995 * double(truth.size()));
  RecordProperty("within_3_mm", near);
  RecordProperty("worst_mm", std::to_string(1000 * worst));
  expect_true_error_bars(result, 12);
  expect_true_error_bars(result, 5);
}

TEST_F(AssessRig, ErrorBarsAreTrueForTwoViewsWithEveryMethod) {
  record(5, {.noise_px = 0.7, .missing_share = 0.5}, 6000);

  using enum TriangulationMethod;
  for (const TriangulationMethod method : {dlt, refined, robust}) {
    expect_true_error_bars(solve(method), 2);
  }
}

TEST_F(AssessRig, FindsTheNoiseOfAnyRigDespiteWrongViews) {
  for (const int count : {2, 3, 4, 8, 40}) {
    record(count, {.noise_px = 0.8, .wrong_share = 0.2});

    const RigAssessment found = assess();

    EXPECT_NEAR(found.noise.noise_px, 0.8, 0.12) << count << " cameras";
    EXPECT_THAT(found.disagreeing, IsEmpty());
    EXPECT_THAT(causes(), IsEmpty());
  }
}

TEST_F(AssessRig, CleanDataLosesNothingAgainstRefined) {
  for (const double noise_px : {0.0, 0.3, 6.0}) {
    record(6, {.noise_px = noise_px});
    for (const TriangulatedPoint& point : solve().points) {
      ASSERT_EQ(point.views, 6);
      ASSERT_GT(point.sigma[0], 0);
    }
  }
}

TEST_F(AssessRig, OnePointIsEnoughToFindItsWrongView) {
  record(6, {.noise_px = 0.3}, 1);
  sample.views[2].y_px += 60;

  EXPECT_EQ(solve().points[0].views, 5);
}

TEST_F(AssessRig, NamesCamerasThatHaveMoved) {
  record(6, {.noise_px = 0.3, .missing_share = 0.2, .wrong_share = 0.05});
  spoil(1, [](Sighting& view) { view.x_px += 4; });
  spoil(4, [](Sighting& view) { view.y_px += 40; });

  const RigAssessment found = assess();

  ASSERT_EQ(found.disagreeing.size(), 2);
  EXPECT_EQ(found.disagreeing[0].camera, 4);
  EXPECT_EQ(found.disagreeing[1].camera, 1);
  EXPECT_NEAR(found.noise.noise_px, 0.3, 0.03);
}

TEST_F(AssessRig, NamesTheCauseInOneCameraOrInAll) {
  const std::pair<const char*, void (*)(Sighting&)> mistakes[] = {
      {"swapped", [](Sighting& view) { std::swap(view.x_px, view.y_px); }},
      {"from the bottom", [](Sighting& view) { view.y_px = 1080 - view.y_px; }},
      {"image size seems to be 0.5", [](Sighting& view) { view.x_px /= 2, view.y_px /= 2; }},
      {"fractions", [](Sighting& view) { view.x_px /= 1920, view.y_px /= 1080; }}};
  for (const auto& [words, mistake] : mistakes) {
    for (const int count : {2, 3, 6}) {
      SCOPED_TRACE(testing::Message() << count << " cameras");
      record(count, {.noise_px = 0.5}, 300);
      spoil(std::nullopt, mistake);
      EXPECT_THAT(causes(),
                  ElementsAre(testing::AllOf(HasSubstr(words), HasSubstr("every camera"))));

      record(count, {.noise_px = 0.5}, 300);
      spoil(1, mistake);
      EXPECT_THAT(causes(), ElementsAre(testing::AllOf(HasSubstr(words), HasSubstr("cam2"))));
    }
  }
}

TEST_F(AssessRig, NamesTwoExchangedCameras) {
  record(4, {.noise_px = 0.5});
  std::swap(cameras[0].camera_from_world, cameras[1].camera_from_world);

  EXPECT_THAT(causes(), ElementsAre(HasSubstr("look exchanged")));
}

TEST_F(AssessRig, BareMatricesMayHaveAnySignAndScaleAndBeMirrored) {
  cameras = make_camera_ring({.cameras = 4, .distorts = false});
  truth = scatter_points(100, {0, 0, 1}, 2);
  sample = observe_points(cameras, truth, {});
  spoil(std::nullopt, [](Sighting& view) { view.y_px = 1080 - view.y_px; });
  double scale = 1e-3;
  for (Camera& camera : cameras) {
    Eigen::Matrix3d mirrored;
    mirrored << 1400, 0, 959.5, 0, -1400, 1080 - 539.5, 0, 0, 1;
    scale *= -30;
    camera = {.camera_from_world = scale * mirrored * camera.camera_from_world, .has_lens = false};
  }

  const Triangulation result = solve();

  for (std::size_t i = 0; i < truth.size(); ++i) {
    ASSERT_LT((Eigen::Vector3d(result.points[i].position.data()) - truth[i]).norm(), 1e-9);
  }
}

}  // namespace
}  // namespace recto
