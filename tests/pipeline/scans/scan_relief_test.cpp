#include "host/relief/scan_relief.hpp"

#include <tbb/task_arena.h>

#include "tests/pipeline/scans/scan_job.hpp"

namespace recto::test {
namespace {

// Of the measured cells. One is wrong if it shows another surface than the true one.
struct ScanScore {
  ScanScore(const Relief& relief, const std::function<double(double, double)>& truth) {
    double count = 0, right = 0;
    for (int row = 0; row < relief.grid.height(); ++row) {
      for (int column = 0; column < relief.grid.width(); ++column) {
        const ReliefSample cell = relief.at(relief.grid.index(column, row));
        if (cell.basis != HeightBasis::measured) continue;
        const Eigen::Vector3d at = relief.grid.point_at(column, row, 0);
        const double error = cell.height - truth(at.x(), at.z());
        ++count, within_two_sigma += int(std::abs(error) <= 2 * cell.sigma);
        if (std::abs(error) < 0.1) ++right, bias += error, rms += error * error;
      }
    }
    measured = count / double(relief.grid.size()), wrong = 1 - right / count;
    within_two_sigma /= count, bias /= right, rms = std::sqrt(rms / right);
  }

  double measured = 0, wrong = 0, bias = 0, rms = 0, within_two_sigma = 0;
};

// The facade's steps are 27 m long, and each may be misplaced by a share of a cell.
double share_along_steps(const Relief& relief, double cells) {
  return 27 * cells * relief.grid.cell_size() / 50;
}

TEST(ScanRelief, MeasuresAFacadeWithoutBiasAndWithAnHonestSigma) {
  for (const double spacing : {0.007, 0.02, 0.07}) {
    SCOPED_TRACE(spacing);
    const FoundRelief found = ScanJob().run(facade_cloud(spacing, {.stray_share = 0.005}));
    const ScanScore score(found.relief, ScannedFacade::relief_at);
    EXPECT_LE(found.relief.grid.cell_size(), std::max(0.021, 1.2 * spacing));
    EXPECT_GT(score.measured, 0.98);
    EXPECT_LT(score.wrong, share_along_steps(found.relief, 0.5));
    // The highest of eight points would be 3 mm too high.
    EXPECT_NEAR(score.bias, 0, 2e-4 + 0.003 * spacing);
    EXPECT_LT(score.rms, 0.002 + 0.1 * spacing);  // The column's flanks are steep.
    EXPECT_NEAR(score.within_two_sigma, 0.945, 0.045);
    const ScanResult scan = found.result.scan.value();
    EXPECT_NEAR(double(scan.strays) / double(scan.points), 0.005, 0.003);
    EXPECT_LT(scan.control_rms_units.value(), 0.003);
    EXPECT_THAT(found.warnings, testing::IsEmpty());
  }
}

TEST(ScanRelief, NeverShowsTheBackOfAWallThroughItsSparseFront) {
  for (const double spacing : {0.025, 0.05, 0.1, 0.25}) {
    Cloud cloud;
    add_sheet(cloud, between(0, 0, 10, 5), -0.5, 0.015);
    add_sheet(cloud, between(0, 0, 10, 5), 0, spacing);
    ScanJob job;
    job.control.clear();
    const ScanScore score(job.run(cloud).relief, [](double, double) { return 0.0; });
    EXPECT_EQ(score.wrong, 0) << spacing;
    EXPECT_GT(score.measured, 0.9) << spacing;
  }
}

TEST(ScanRelief, CountsASparseHalfAsMeasured) {
  Cloud cloud;
  add_sheet(cloud, between(0, 0, 5, 5), 0, 0.01);
  add_sheet(cloud, between(5, 0, 10, 5), 0, 0.08);
  const Relief relief = ScanJob().run(cloud).relief;
  const ScanScore score(relief, [](double, double) { return 0.0; });
  EXPECT_EQ(relief.grid.reduction(), 1);
  EXPECT_GT(score.measured, 0.97);
  EXPECT_NEAR(score.within_two_sigma, 0.945, 0.045);
}

TEST(ScanRelief, FillsSmallGapsGuessesWindowsAndLeavesTheSky) {
  Cloud cloud;
  add_sheet(cloud, between(0, 0, 10, 4.4), 0, 0.01);
  std::erase_if(cloud, [](const Eigen::Vector3d& point) {
    const Eigen::Vector2d at(point.x(), point.z());
    return between(2, 2, 2.1, 2.1).contains(at) || between(6, 1, 7.5, 3).contains(at);
  });
  const Relief relief = ScanJob().run(cloud).relief;

  const ReliefSample middle = relief_at(relief, 2.05, 2.05), rim = relief_at(relief, 2.01, 2.05);
  EXPECT_EQ(middle.basis, HeightBasis::filled);
  EXPECT_EQ(rim.basis, HeightBasis::filled);
  EXPECT_NEAR(middle.height, 0, 0.002);
  EXPECT_GT(middle.sigma, 2 * rim.sigma);
  for (const double x : {6.01, 6.75}) {
    EXPECT_EQ(relief_at(relief, x, 2).basis, HeightBasis::guessed);
    EXPECT_NEAR(relief_at(relief, x, 2).height, 0, 0.002);
  }
  EXPECT_EQ(relief_at(relief, 5, 4.39).basis, HeightBasis::measured);
  EXPECT_EQ(relief_at(relief, 5, 4.41).basis, HeightBasis::none);
  for (std::size_t cell = 0; cell < relief.grid.size(); ++cell) {
    ASSERT_EQ(std::isfinite(relief.heights[cell] + relief.sigmas[cell]),
              relief.bases[cell] != HeightBasis::none);
  }
}

TEST(ScanRelief, DropsWhatIsOutsideTheRange) {
  Cloud cloud = facade_cloud(0.02, {.stray_share = 0});
  add_sheet(cloud, between(7, 0, 7.5, 1.8), 2.5, 0.02);  // A passer-by.
  const FoundRelief usual = ScanJob().run(cloud);
  EXPECT_NEAR(relief_at(usual.relief, 7.25, 1).height, 0, 0.01);
  EXPECT_NEAR(relief_at(usual.relief, 5, 1).height, -1.2, 0.01);
  EXPECT_EQ(usual.result.scan.value().outside_range, 25 * 90);

  add_sheet(cloud, between(8, 0, 8.2, 5), 1.1, 0.02);  // A scaffold's pole.
  EXPECT_NEAR(relief_at(ScanJob().run(cloud).relief, 8.1, 1).height, 1.1, 0.01);
  EXPECT_NEAR(relief_at(ScanJob{.range = {{-2, 1}}}.run(cloud).relief, 8.1, 1).height, 0, 0.01);
}

TEST(ScanRelief, IsTheSameOnOneThread) {
  const Cloud cloud = facade_cloud(0.015);
  const auto run = [&] { return ScanJob().run(cloud).relief; };
  const Relief one = tbb::task_arena(1).execute(run), many = tbb::task_arena().execute(run);
  EXPECT_THAT(one.heights, testing::Pointwise(testing::NanSensitiveFloatEq(), many.heights));
  EXPECT_EQ(one.bases, many.bases);
}

TEST(ScanRelief, ThinsOnlyTheDensePartOfAScanThatIsTooLarge) {
  Cloud cloud;
  add_sheet(cloud, between(0, 0, 2.4, 5), 0.3, 0.005);
  add_sheet(cloud, between(2.4, 0, 10, 5), 0, 0.02);
  ScanStore store(ScanJob().grid, {-1, 1}, 250'000);
  for (std::size_t first = 0; first < cloud.size(); first += 1000)
    store.digest()(
        std::span(cloud).subspan(first, std::min<std::size_t>(1000, cloud.size() - first)))();
  EXPECT_LE(store.points_held(), 250'000);
  EXPECT_EQ(store.points_in(1), 120 * 120);

  const ScanScore score(make_scan_relief(store, store.range(), 0.05).relief,
                        [](double x, double) { return x < 2.4 ? 0.3 : 0; });
  EXPECT_GT(score.measured, 0.99);
  EXPECT_LT(score.wrong, 1e-3);
}

ReliefGrid dome_grid(bool inside) {
  const Axis axis = Axis::through({5e5, 5.4e6, 10}, {0.1, 0, 1});
  return {Revolution({axis, dome_profile(2, 0, 1.8), 1, 4, inside}), 300, 112};
}

TEST(ScanLocator, AgreesWithTheGrid) {
  std::mt19937 random(1);
  std::uniform_real_distribution<double> share(-0.1, 1.1);
  for (const ReliefGrid& grid :
       {ScanJob().grid.reduced(3), dome_grid(false), dome_grid(true).reduced(3)}) {
    const ScanLocator locator(grid, 1);
    for (int trial = 0; trial < 1000; ++trial) {
      const Eigen::Vector3d point = grid.point_at(
          share(random) * grid.width(), share(random) * grid.height(), share(random) - 0.5);
      Eigen::Vector3d found = Eigen::Vector3d::Constant(NAN);
      locator.locate_all({&point, 1}, [&](double column, double row, double height) {
        found = {column, row, height};
      });
      ASSERT_LT((found - grid.locate(point)).norm(), 1e-5);
    }
  }
}

TEST(ScanRelief, FindsARibInsideADomeAndADomeThatIsShifted) {
  ScanJob job{dome_grid(true), {}};
  for (const int column : {10, 80, 220, 290}) {
    for (const int row : {10, 100}) job.control.push_back(job.grid.point_at(column, row, 0));
  }
  Cloud cloud;
  for (int x = -40; x < 640; ++x) {
    for (int y = 0; y < 224; ++y)
      cloud.push_back(job.grid.point_at(x / 2.0 - 0.25, y / 2.0 - 0.25, x / 40 == 7 ? 0.15 : 0));
  }
  const Relief relief = job.run(cloud).relief;
  EXPECT_NEAR(relief.at_pixel(150, 50).height, 0.15, 1e-4);
  EXPECT_NEAR(relief.at_pixel(139, 50).height, 0, 1e-4);

  for (Eigen::Vector3d& point : cloud) point.x() += 0.1;
  EXPECT_THAT(job.refusal_of(cloud), testing::ContainsRegex("offset by .*X \\+0.(09|10)"));
}

}  // namespace
}  // namespace recto::test
