#include <fmt/core.h>
#include <gmock/gmock.h>

#include "pipeline/json/results.hpp"
#include "tests/pipeline/photos/photo_job.hpp"

namespace recto::test {
namespace {

using Eigen::Vector3d;

// A pixel of the photos covers 16 mm, so this is 0.05 px.
constexpr double tolerance_m = 0.0008;

void expect_upright(const PhotoJob& job, const std::string& stem, const WallPose& pose) {
  const Rectified image(job.folder / "out" / (stem + ".tif"));
  const double size = image.vector("x_step").norm();
  EXPECT_LT((image.vector("x_step") / size - pose.right).norm(), 1e-8) << stem;
  EXPECT_LT((image.vector("y_step") / size + pose.top).norm(), 1e-8) << stem;
  EXPECT_LT(job.image_error_m(stem), tolerance_m) << stem;
}

TEST(Placement, ShowsWallsFloorsCeilingsAndSlopesFromThePhotosSide) {
  const WallPose poses[] = {{.right = {1, 0, 0}},
                            {.right = {-1, 0, 0}},
                            {.right = {0.6, -0.8, 0}},
                            {.right = {1, 0, 0}, .top = {0, 1, 0}},
                            {.right = {-1, 0, 0}, .top = {0, 1, 0}},
                            {.right = {0, 1, 0}, .top = {-0.8, 0, 0.6}}};
  for (const WallPose& pose : poses) {
    PhotoJob job(pose);
    job.add_photo("a.tif");
    run_into(job.plan(), job.folder / "out");
    expect_upright(job, "plane/a", pose);
  }
}

TEST(Placement, IsUprightAndUnmirroredForEveryOrientationInEitherGrid) {
  for (const bool stored : {false, true}) {
    PhotoJob job;
    for (int turn = 1; turn <= 8; ++turn) {
      job.add_photo(fmt::format("{}.tif", turn), {.orientation = turn, .stored_marks = stored});
    }
    const Plan plan =
        job.plan(fmt::format("[control]\npixel_grid = '{}'", stored ? "stored" : "upright"));
    run_into(plan, job.folder / "out");
    for (int turn = 1; turn <= 8; ++turn) expect_upright(job, fmt::format("plane/{}", turn), {});
    for (const PlannedItem& item : plan.items) EXPECT_TRUE(item.findings.warnings.empty());
  }
}

TEST(Placement, TakesMarksFromThePixelsCorner) {
  PhotoJob job;
  job.add_photo("a.tif", {.orientation = 7});
  for (auto& [id, px] : job.marks["a.tif"]) px.array() += 0.5;
  run_into(job.plan("[control]\npixel_origin = 'corner'\npixel_grid = 'upright'"),
           job.folder / "out");

  expect_upright(job, "plane/a", {});
}

TEST(Placement, GivesTheSamePixelsInMapCoordinates) {
  const auto rectify = [](const Vector3d& origin) {
    PhotoJob job({.origin = origin, .right = {0.6, 0.8, 0}});
    job.add_photo("a.tif");
    run_into(job.plan(), job.folder / "out");
    return Rectified(job.folder / "out/plane/a.tif");
  };
  const Vector3d far(512345.678, 5412345.678, 312.5);
  const Rectified local = rectify({0, 0, 0}), mapped = rectify(far);

  EXPECT_LE(local.picture.distance_to(mapped.picture), 1);  // Of 65,535.
  EXPECT_LT((mapped.vector("origin") - far - local.vector("origin")).norm(), 1e-8);
}

TEST(Placement, CutsAConcavePerimeterOnAGridThatStartsAtItsCorner) {
  PhotoJob job;
  job.add_photo("a.tif");
  job.points["notch"] = {2, 0, 1.5};
  run_into(job.plan("[[surface]]\nname = 'wall'\npixel_size = 0.02\n"
                    "perimeter = ['A', 'B', 'C', 'notch', 'D', 'A']"),
           job.folder / "out");
  const Rectified image(job.folder / "out/wall/a.tif");

  ASSERT_EQ(image.picture.width(), 200);
  ASSERT_EQ(image.picture.height(), 150);
  EXPECT_LT((image.vector("origin") - Vector3d(0.01, 0, 2.99)).norm(), 1e-9);
  EXPECT_FALSE(image.shows(100, 70));
  EXPECT_TRUE(image.shows(100, 80));
  EXPECT_EQ(image.element["perimeter"].size(), 5U);
  EXPECT_EQ(image.element["photos"], Json::array({"a.tif"}));
}

TEST(Placement, DefaultsToTheBoxOfThePointsAtThePhotosResolution) {
  PhotoJob job;
  job.add_photo("a.tif");
  const Json surface = Json::parse(json_of(job.plan().result))["surfaces"][0];

  // 4.4 x 3.4 m with the margin. In the middle the photo has 65 by 58 pixels to a metre.
  EXPECT_EQ(surface["pixel_size"], 0.016);
  EXPECT_EQ(surface["width"], 275);
  EXPECT_EQ(surface["height"], 212);
}

TEST(Placement, AnEditedMarkChangesOnlyItsOwnPhoto) {
  PhotoJob job;
  job.add_photo("a.tif");
  job.add_photo("b.tif");
  const Plan before = job.plan();
  job.marks["b.tif"]["E"].x() += 0.4;
  const Plan after = job.plan();

  EXPECT_EQ(before.items[0].fingerprint, after.items[0].fingerprint);
  EXPECT_NE(before.items[1].fingerprint, after.items[1].fingerprint);
}

TEST(Placement, IgnoresAMistypedSurveyCoordinate) {
  for (const Vector3d& mistake : {Vector3d(0, 1, 0), Vector3d(900, 0, 0)}) {
    PhotoJob job;
    job.add_photo("a.tif");
    job.add_photo("b.tif");
    job.points["E"] += mistake;
    const Plan plan = job.plan();
    run_into(plan, job.folder / "out");

    expect_upright(job, "plane/a", {});
    EXPECT_EQ(Rectified(job.folder / "out/plane/a.tif").picture.width(), 275);
    EXPECT_EQ(fields_of(plan.items[0])["blunders"], Json::array({"E"}));
    EXPECT_THAT(plan.warnings, testing::Contains(testing::HasSubstr("points.csv")));
  }
}

}  // namespace
}  // namespace recto::test
