#include <gmock/gmock.h>

#include <opencv2/calib3d.hpp>

#include "tests/host/geometry/scene.hpp"

namespace recto::test {
namespace {

using Kind = Degeneracy::Kind;

TEST(Homography, ReproducesAPinholeViewFromExactMarks) {
  Random random(1);
  for (int count = 4; count < 40; ++count) {
    const WallView wall(random);
    const HomographyFit fit = fitted(fit_homography(wall.marks(count, 0, random)));

    EXPECT_LT(wall.error_px(fit.view.camera), 1e-7);
    EXPECT_EQ(fit.redundancy, 2 * count - 8);
    EXPECT_TRUE(fit.view.camera.shows_front());
    const auto back = fit.view.camera.back_project(wall.px({1, 2}));
    EXPECT_TRUE(back && back->isApprox(Eigen::Vector2d(1, 2), 1e-9));
  }
}

TEST(Homography, NeedsOnlyFourMarksWithAKnownLens) {
  Random random(2);
  const WallView wall(random, {.k1 = -0.25, .k2 = 0.1});
  const Lens<double> lens{
      .fx = 2400, .fy = 2400, .cx = 1499.5, .cy = 999.5, .k1 = -0.25, .k2 = 0.1};

  EXPECT_LT(wall.error_px(fitted(fit_homography(wall.marks(4, 0, random), lens)).view.camera),
            1e-6);
}

TEST(Homography, HasTheSameLeastPixelErrorAsOpenCv) {
  Random random(3);
  for (int trial = 0; trial < 20; ++trial) {
    const std::vector<PlaneMatch> marks = WallView(random).marks(12, 3, random);
    std::vector<cv::Point2d> from, to, predicted;
    for (const PlaneMatch& mark : marks) {
      from.emplace_back(mark.on_plane.x(), mark.on_plane.y());
      to.emplace_back(mark.in_photo.x(), mark.in_photo.y());
    }
    cv::perspectiveTransform(from, predicted, cv::findHomography(from, to));

    EXPECT_NEAR(fitted(fit_homography(marks)).rms_px(), cv::norm(predicted, to) / std::sqrt(12),
                1e-5);
  }
}

TEST(Homography, PredictsItsOwnErrorBeyondTheMarks) {
  Random random(4);
  const WallView wall(random);
  const Eigen::Vector2d beyond(7, 4);
  const Eigen::Matrix2d expected =
      fitted(fit_homography(wall.marks(6, 0, random))).cofactor_at(beyond);
  constexpr int trials = 1000;
  double variance = 0;
  for (int trial = 0; trial < trials; ++trial) {
    const Camera mapping = fitted(fit_homography(wall.marks(6, 1, random))).view.camera;
    variance += (mapping.project(beyond).px - wall.px(beyond)).squaredNorm() / trials;
  }
  // The sampled variance has a standard error of 4%.
  EXPECT_NEAR(variance / expected.trace(), 1, 0.12);
}

Degeneracy diagnose(const std::vector<Eigen::Vector2d>& points,
                    const Eigen::Vector2d& px_per_unit = {100, -100}) {
  std::vector<PlaneMatch> marks;
  marks.reserve(points.size());
  for (int i = 0; i < std::ssize(points); ++i) {
    marks.push_back({points[i], points[i].cwiseProduct(px_per_unit), i});
  }
  return find_degeneracy(marks).value_or(Degeneracy{Kind::crossed});
}

testing::Matcher<Degeneracy> is_found(Kind kind, const std::vector<int>& points) {
  return testing::FieldsAre(kind, points, testing::_);
}

TEST(Degeneracy, NamesThePointsConcerned) {
  EXPECT_THAT(diagnose({{0, 0}, {5, 0}, {0, 3}}), is_found(Kind::too_few, {0, 1, 2}));
  EXPECT_THAT(diagnose({{0, 0}, {5, 0}, {0, 3}, {5, 0.001}}),
              is_found(Kind::coincident_points, {1, 3}));
  EXPECT_THAT(diagnose({{0, 0}, {2, 1}, {4, 2.003}, {8, 4}}),
              is_found(Kind::collinear_points, {0, 1, 2, 3}));
  EXPECT_THAT(diagnose({{0, 0}, {3, 3}, {4, 0.003}, {8, 0}}),
              is_found(Kind::collinear_points, {0, 2, 3}));
  EXPECT_THAT(diagnose({{0, 0}, {5, 0}, {5, 3}, {0, 3}}, {100, 0.1}),
              is_found(Kind::edge_on, {0, 1, 2, 3}));
}

TEST(Degeneracy, AcceptsALongNarrowFrieze) {
  EXPECT_THAT(diagnose({{0, 0}, {20, 0}, {20, 0.3}, {0, 0.3}}).points, testing::IsEmpty());
}

TEST(Degeneracy, FourMarksInCrossedOrderHaveNoFit) {
  Random random(5);
  std::vector<PlaneMatch> marks = WallView(random).marks(4, 0, random);
  std::swap(marks[0].in_photo, marks[1].in_photo);

  EXPECT_THAT(fit_together({marks})[0].degeneracy,
              testing::Optional(is_found(Kind::crossed, {0, 1, 2, 3})));
}

}  // namespace
}  // namespace recto::test
