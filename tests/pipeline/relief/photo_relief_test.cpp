#include <numbers>
#include <sstream>

#include "host/geometry/statistics.hpp"
#include "tests/pipeline/relief/relief_job.hpp"

namespace recto::test {
namespace {

using testing::HasSubstr;

struct HeightTally {
  double pixels = 0, shown = 0, known = 0, squares = 0, covered = 0, sigmas = 0;

  void add(bool is_shown, double error, double sigma) {
    ++pixels, shown += is_shown ? 1 : 0;
    if (std::isnan(error)) return;
    ++known, squares += error * error, sigmas += sigma;
    covered += std::abs(error) < 2 * sigma ? 1 : 0;
  }
  double rms() const { return std::sqrt(squares / known); }
};

// Of the image around a place on the wall, with what is truly there.
double likeness_at(const Placed& front, double u, double v, double footprint) {
  constexpr int side = 31;
  const auto [column, row] = front.pixel_of({u, 0, v});
  Eigen::ArrayXXf shown(side, side), truth(side, side);
  for (int i = 0; i < side * side; ++i) {
    const int x = column + i % side - side / 2, y = row + i / side - side / 2;
    const Eigen::Vector3d at = front.point_at(x, y);
    shown(i) = front.colour(x, y).mean();
    truth(i) = front_truth(at.x(), at.z(), footprint).colour.mean();
  }
  return correlation(shown, truth);
}

TEST_F(ReliefJob, FindsThePortalAndTheColumnsAndSaysWhatItDoesNotKnow) {
  portal.write(folder.path());
  const double footprint = portal.footprint();

  ASSERT_TRUE(succeeds(front_job()));

  expect_true_heights(footprint);
  const Placed front = placed("front");
  const Eigen::ArrayXXf heights = map_of("front", "relief"), sigmas = map_of("front", "sigma");
  std::map<FrontMatter, HeightTally> tallies;
  HeightTally all;
  for (int i = 0; i < heights.size(); ++i) {
    const int column = i % int(heights.rows()), row = i / int(heights.rows());
    const Eigen::Vector3d at = front.point_at(column, row);
    const FrontTruth truth = front_truth(at.x(), at.z());
    all.add(true, heights(i) - truth.height, sigmas(i));
    // Below the cameras, the ground lies behind what the truth calls sky.
    if (truth.matter == FrontMatter::sky && at.z() < 2.5) continue;
    tallies[truth.matter].add(front.shows(column, row), heights(i) - truth.height, sigmas(i));
  }
  EXPECT_THAT(all.covered / all.known, testing::AllOf(testing::Gt(0.9), testing::Lt(0.99)));
  const HeightTally &stone = tallies[FrontMatter::stone], &plaster = tallies[FrontMatter::plaster],
                    &glass = tallies[FrontMatter::glass], &sky = tallies[FrontMatter::sky];
  EXPECT_GT(stone.known / stone.pixels, 0.9);
  EXPECT_GT(plaster.known / plaster.pixels, 0.95);
  EXPECT_LT(plaster.rms(), 0.1);  // It stands 0.06 before the edges that tell its height.
  EXPECT_GT(plaster.sigmas / plaster.known,
            5 * item("front")["relief"]["sigma_units"]["median"].get<double>());
  EXPECT_LT(glass.known / glass.pixels, 0.15);
  EXPECT_GT(glass.shown / glass.pixels, 0.9);
  EXPECT_LT(sky.shown / sky.pixels, 0.02);
  EXPECT_THAT(items().dump(), testing::Not(HasSubstr("off the plane")));

  // The door, both columns from flank to flank, and an edge of the portal.
  ASSERT_TRUE(succeeds(front_job("mosaic = true")));
  const Placed plain = placed("front");
  for (const auto& [u, v] : {std::pair(6.0, 1.5), {3.6, 2.5}, {8.5, 2.5}, {4.8, 1.5}}) {
    EXPECT_GT(likeness_at(front, u, v, footprint),
              std::max(0.7, likeness_at(plain, u, v, footprint)))
        << u << ", " << v;
  }
}

TEST_F(ReliefJob, KeepsItsReliefAndFindsTheSameWithOneThread) {
  portal.write(folder.path());
  const std::string job = front_job("relief = 'photos'\nrelief_range = [-1.5, 1.6]");
  ASSERT_TRUE(succeeds(job));
  const std::string first = read_file(out("front.maps/relief.tif"));
  EXPECT_EQ(item("front")["relief"]["range"], Json::parse("[-1.5, 1.6]"));

  ASSERT_TRUE(succeeds(job));
  EXPECT_EQ(item("front")["status"], "skipped");

  ASSERT_TRUE(succeeds(job, {"--force", "--threads", "1"}));
  EXPECT_EQ(item("front")["status"], "done");
  EXPECT_TRUE(read_file(out("front.maps/relief.tif")) == first);
}

TEST_F(ReliefJob, OrientsPhotosThatHaveOnlyMarksOnTheWall) {
  portal.write(folder.path());

  ASSERT_TRUE(succeeds(front_job("relief = 'photos'", "")));

  EXPECT_EQ(item("block")["oriented"], portal.photos);
  expect_true_heights(0.03);
}

TEST_F(ReliefJob, ShowsTheReliefInAnObliqueView) {
  portal.write(folder.path());

  ASSERT_TRUE(succeeds(front_job() + "[[view]]\nname = 'slant'\ndirection = [0.4, 1, 0]\n"));

  const Placed view = placed("slant");
  constexpr int side = 21;
  Eigen::ArrayXXf shown(side, side), truth(side, side);
  for (int i = 0; i < side * side; ++i) {
    const int right = i % side - side / 2, up = i / side;
    const double u = 6.2 + 0.02 * right, v = 1.2 + 0.02 * up;
    const FrontTruth door = front_truth(u, v, portal.footprint());
    shown(i) = view.colour(Eigen::Vector3d(u, -door.height, v)).mean();
    truth(i) = door.colour.mean();
  }
  EXPECT_GT(correlation(shown, truth), 0.7);

  const Eigen::Vector3d on_door(6.2, -front_truth(6.2, 1.4).height, 1.4);
  for (const char* name : {"front", "slant"}) {
    const FinishedImage image = finished(name);
    const Spot spot = image.spot_at(image.pixel_of(on_door));
    EXPECT_EQ(spot.basis, Spot::Basis::measured) << name;
    EXPECT_LT((spot.position - on_door).norm(), 2 * portal.footprint()) << name;
  }
}

TEST_F(ReliefJob, DoesWithoutADamagedPhoto) {
  portal.write(folder.path());
  const std::filesystem::path photo = folder / "photos" / portal.name_of(3);
  resize_file(photo, file_size(photo) / 2);

  EXPECT_NE(run(front_job()).status, 0);

  EXPECT_EQ(item("front")["left_out"], Json::array({portal.name_of(3)}));
  expect_true_heights(portal.footprint());
}

TEST_F(ReliefJob, TakesItsReliefFromAScan) {
  portal.write(folder.path());
  std::string scan = "X Y Z\n";
  for (int i = 0; i < 600 * 400; ++i) {
    const int column = i % 600, row = i / 600;
    const double u = 0.01 + 0.02 * column, v = 0.01 + 0.02 * row, height = front_truth(u, v).height;
    if (!std::isnan(height)) scan += fmt::format("{:.3f} {:.3f} {:.3f}\n", u, -height, v);
  }
  folder.write("scan.xyz", scan);

  ASSERT_TRUE(succeeds(front_job("relief = 'scan.xyz'")));

  expect_true_heights(0.005);
  EXPECT_GT(likeness_at(placed("front"), 6, 1.5, portal.footprint()), 0.8);
}

TEST_F(ReliefJob, RefusesARangeThatMakesNoSense) {
  portal.write(folder.path());

  EXPECT_THAT(run(front_job("relief = 'photos'\nrelief_range = [1, -2]")).messages,
              HasSubstr("job.toml:11: \"relief_range\" must rise"));
  EXPECT_THAT(run(front_job("relief = 'photos'\nrelief_range = [-2000, 1000]")).messages,
              HasSubstr("job.toml:11: \"relief_range\" reaches far past the cameras"));
}

// A column of radius 1 with eight lobes.
double lobe_height(double angle_rad) { return 0.06 * std::cos(8 * angle_rad); }

Rgb seen_on_lobed_column(const Eigen::Vector3d& eye, const Eigen::Vector3d& ray) {
  const Eigen::Vector3d way = ray.normalized();
  for (Eigen::Vector3d at = eye; at.norm() < 7;) {
    const double gap = at.head<2>().norm() - 1 - lobe_height(std::atan2(at.y(), at.x()));
    if (gap > 1e-3) {
      at += 0.8 * gap * way;
      continue;
    }
    const auto grain = [&](double scale) {
      return smooth_noise(scale * (at.x() + 0.6 * at.z()), scale * (at.y() - 0.7 * at.z()), 1) +
             smooth_noise(scale * (at.x() - at.y()), scale * at.z(), 2);
    };
    return Rgb(150, 130, 100) * (1 + 0.12F * grain(8) + 0.12F * grain(30));
  }
  return {40, 60, 40};
}

TEST_F(ReliefJob, FindsTheLobesAllRoundAColumn) {
  constexpr int photos = 16;
  constexpr GeneratedCamera camera{280, 200, {.fx = 400, .fy = 400, .cx = 139.5, .cy = 99.5}};
  Json cameras;
  for (int i = 0; i < photos; ++i) {
    const std::string name = fmt::format("{}.jpg", i);
    const double angle = 2 * std::numbers::pi * i / photos;
    const Shot shot{name.c_str(),
                    camera,
                    {4.5 * std::cos(angle), 4.5 * std::sin(angle), 0.5 + 0.3 * (i % 2)},
                    {0, 0, 0.6}};
    write_photograph(folder / "photos", shot, seen_on_lobed_column);
    cameras[name] = true_camera(shot, Eigen::Isometry3d::Identity());
  }
  folder.write("cameras.json", to_text(cameras));

  ASSERT_TRUE(succeeds(
      "[photos]\ncameras = 'cameras.json'\n[[surface]]\nname = 'column'\nkind = 'revolution'\n"
      "origin = [0, 0, 0]\naxis = [0, 0, 1]\nradius = 1\nheights = [0, 1.2]\nside = 'outside'\n"
      "pixel_size = 0.01\nrelief = 'photos'\n"));

  const Json unrolled = item("column")["unrolled"];
  const Eigen::ArrayXXf heights = map_of("column", "relief");
  HeightTally tally;
  for (int i = 0; i < heights.size(); ++i) {
    const double degrees = unrolled["first_column_deg"].get<double>() +
                           unrolled["column_step_deg"].get<double>() * double(i % heights.rows());
    tally.add(true, heights(i) - lobe_height(degrees * std::numbers::pi / 180), 0);
  }
  EXPECT_GT(tally.known / tally.pixels, 0.97);
  EXPECT_LT(tally.rms(), 3.5 / 400);  // A pixel's footprint.
}

TEST_F(ReliefJob, PutsTheRealPointsOfTheCyprusArchAtTheirHeights) {
  const std::filesystem::path set = shared_path("data/photos/cyprus-arch");
  SKIP_WITHOUT(set);

  ASSERT_TRUE(succeeds(fmt::format(
      "[photos]\nfiles = '{0}/photos'\ncameras = '{0}/cameras.json'\n[control]\n"
      "points = '{0}/points.csv'\ngroups = '{0}/groups.csv'\n[[surface]]\nname = 'front'\n"
      "group = 'pier_front'\nmargin = 2\npixel_size = 0.006\nrelief = 'photos'\n",
      set.string())));

  // The set's own points, which the sweep knows nothing of. The ground and the pier's side,
  // which are seen edge-on, have no height of their own, and what is hidden has another's.
  const Placed front = placed("front");
  const Eigen::ArrayXXf heights = map_of("front", "relief");
  const Eigen::Vector3d normal(
      front.element["plane"]["normal"].get<std::array<double, 3>>().data());
  std::istringstream rows(read_file(set / "points.csv"));
  const std::string groups = read_file(set / "groups.csv");
  std::vector<double> misses;
  for (std::string line; std::getline(rows, line);) {
    std::ranges::replace(line, ',', ' ');
    std::string id;
    Eigen::Vector3d at;
    if (!(std::istringstream(line) >> id >> at.x() >> at.y() >> at.z())) continue;
    if (at.z() < 0.3 || groups.find("pier_side," + id + ",") != groups.npos) continue;
    const double height = normal.dot(at - front.point_at(0, 0));
    const auto [column, row] = front.pixel_of(at);
    if (std::abs(height) < 0.05 || column < 0 || row < 0 || column >= heights.rows() ||
        row >= heights.cols() || heights(column, row) > height + 0.1)
      continue;
    misses.push_back(std::fmin(std::abs(heights(column, row) - height), 1));
  }
  // Every one is over eight pixels off the plane. One without a height counts as a miss.
  EXPECT_GT(misses.size(), 20U);
  EXPECT_LT(lower_median(misses), 2 * 0.006);
}

}  // namespace
}  // namespace recto::test
