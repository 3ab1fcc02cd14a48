#include "tests/pipeline/scans/scan_job.hpp"

namespace recto::test {
namespace {

using testing::HasSubstr;

Cloud moved(const Eigen::Matrix3d& matrix, const Eigen::Vector3d& offset = {0, 0, 0}) {
  Cloud cloud = facade_cloud(0.04);
  for (Eigen::Vector3d& point : cloud) point = matrix * point + offset;
  return cloud;
}

const Eigen::Matrix3d unturned = Eigen::Matrix3d::Identity();

TEST(ScanFrame, NamesOtherUnits) {
  EXPECT_THAT(ScanJob().refusal_of(moved(unturned * 1000)), HasSubstr("seems to be in mm"));
  EXPECT_THAT(ScanJob().refusal_of(moved(unturned * 100)), HasSubstr("multiplied by 0.01"));
  EXPECT_THAT(ScanJob().refusal_of(moved(unturned / 0.3048)), HasSubstr("multiplied by 0.3048"));
}

TEST(ScanFrame, NamesOtherUnitsFarFromTheOrigin) {
  const Eigen::Vector3d site(1000, 2000, 100);
  ViewGrid image = ScannedFacade::image(0.02);
  image.origin += site;
  ScanJob job{ReliefGrid(image)};
  for (Eigen::Vector3d& point : job.control) point += site;
  Cloud cloud = moved(unturned, site);
  EXPECT_NO_THROW(job.run(cloud));
  add_sheet(cloud, between(1010, 100, 1030, 105), -2000, 0.1);  // The house next door.
  for (Eigen::Vector3d& point : cloud) point /= 0.3048;
  EXPECT_THAT(job.refusal_of(cloud), HasSubstr("seems to be in ft"));
}

TEST(ScanFrame, NamesOtherAxes) {
  EXPECT_THAT(ScanJob().refusal_of(moved(Eigen::Matrix3d{{0, 1, 0}, {1, 0, 0}, {0, 0, 1}})),
              HasSubstr("X and Y swapped"));
  EXPECT_THAT(ScanJob().refusal_of(moved(Eigen::Matrix3d{{1, 0, 0}, {0, 0, 1}, {0, -1, 0}})),
              HasSubstr("Y as its upward axis"));
}

TEST(ScanFrame, GivesTheOffset) {
  const auto refusal = [](const Eigen::Vector3d& offset, const ScanJob& job = {}) {
    return job.refusal_of(moved(unturned, offset));
  };
  using testing::ContainsRegex;
  EXPECT_THAT(refusal({0, 0.03, 0}), ContainsRegex("Y \\+0.0(29|30|31)"));
  EXPECT_THAT(refusal({0, -0.7, 0}), ContainsRegex("Y -0.(699|700|701)"));
  EXPECT_THAT(refusal({0, -3, 0}), ContainsRegex("Y -(2.99|3.00)"));
  EXPECT_THAT(refusal({0, 2, 0}, {.range = {{-0.5, 0.5}}}), ContainsRegex("Y \\+(1.99|2.00)"));
  EXPECT_THAT(refusal({5e5, 5.4e6, 0}),
              ContainsRegex("X \\+(499999.9|500000.0).*Y \\+(5399999.99|5400000.00)"));
}

TEST(ScanFrame, NoticesAShiftAlongTheWallByPointsThatStandOut) {
  ScanJob job;
  job.control.push_back(ScannedFacade::point_at(2, 1));
  job.control.push_back(ScannedFacade::point_at(1.9, 3));
  EXPECT_NO_THROW(job.run(moved(unturned)));
  EXPECT_THAT(job.refusal_of(moved(unturned, {0.8, 0, 0})),
              testing::ContainsRegex("along the surface.*X \\+0.[78]"));
}

TEST(ScanFrame, AcceptsAPartOfTheWallAndMuchMoreThanIt) {
  Cloud part = facade_cloud(0.04), more = part;
  std::erase_if(part,
                [](const Eigen::Vector3d& point) { return point.x() > 3.3 || point.z() > 2.5; });
  EXPECT_THAT(ScanJob().run(part).warnings, testing::IsEmpty());

  part.clear();
  add_sheet(part, between(6, 1, 8, 3), 0, 0.02);
  EXPECT_THAT(ScanJob().run(part).warnings,
              testing::ElementsAre(HasSubstr("could not be checked")));

  add_sheet(more, between(-40, 0, 0, 12), 0, 0.1);
  add_sheet(more, between(-40, 0, 60, 12), 15, 0.1);
  EXPECT_THAT(ScanJob().run(more).warnings, testing::IsEmpty());
}

TEST(ScanFrame, OnlyWarnsOfAPointThatSomethingHides) {
  Cloud cloud = facade_cloud(0.04);
  add_sheet(cloud, between(2.6, 0, 3.4, 2.4), 0.6, 0.04);
  EXPECT_THAT(ScanJob().run(cloud).warnings,
              testing::ElementsAre(HasSubstr("misses P5 by up to 0.6 m")));
}

}  // namespace
}  // namespace recto::test
