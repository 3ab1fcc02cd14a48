// Public photographs, against other programs' adjustments of them.
#include <fmt/core.h>

#include "host/io/control/control.hpp"
#include "host/io/table/table.hpp"
#include "host/io/table/text_file.hpp"
#include "tests/pipeline/block/street_job.hpp"

namespace recto::test {
namespace {

class RealBlock : public JobFolder {
 protected:
  const std::filesystem::path ring = shared_path("data/photos/constantine-ring");
  const std::string ring_photos = fmt::format("[photos]\nfiles = '{}/photos'\n", ring.string());

  double median_error_of_ring() const {
    Centres published;
    const Table table(read_text(ring / "centres.csv"), ring / "centres.csv");
    RowReader row = table.rows();
    EXPECT_TRUE(row.next()) << "the header";
    while (row.next()) published[row.name(0)] = {row.number(1), row.number(2), row.number(3)};
    return errors_in_any_frame(centres_in(out("cameras.json")), published)[30];
  }

  // The planes' check errors: with all marks and no block, and as a block whose control points are
  // marked in two photos only. The first job may take the set's cameras, which COLMAP made.
  void expect_no_worse_with_two_marks(const std::string& set,
                                      const std::vector<std::string>& planes,
                                      bool has_cameras = false) {
    const std::filesystem::path data = shared_path("data/photos/" + set);
    SKIP_WITHOUT(data);
    std::map<std::string, int> marks_left;
    for (const GroupMember& member : read_groups(data / "groups.csv"))
      marks_left[member.id] += member.role == PointRole::check ? 99 : 0;
    std::string rows = "photo,id,x,y\n";
    for (const Mark& mark : read_marks(data / "marks.csv").marks) {
      if (marks_left[mark.id]-- > -2)
        rows += fmt::format("{},{},{},{}\n", mark.photo, mark.id, mark.x_px, mark.y_px);
    }
    const auto job_with = [&](const std::filesystem::path& marks, const std::string& photo_keys) {
      std::string job = fmt::format(
          "[photos]\nfiles = '{0}/photos'\n{2}[control]\npoints = '{0}/points.csv'\ngroups = "
          "'{0}/groups.csv'\n"
          "marks = '{1}'\npixel_grid = 'stored'\n",
          data.string(), marks.string(), photo_keys);
      for (const std::string& plane : planes)
        job += fmt::format(
            "[[surface]]\nname = '{0}'\ngroup = '{0}'\nmosaic = true\npixel_size = 0.02\n", plane);
      return job;
    };
    // Over the check marks of the photos that both jobs place.
    std::map<std::string, std::array<double, 2>> squares;
    run(job_with(data / "marks.csv",
                 has_cameras ? fmt::format("cameras = '{}/cameras.json'\n", data.string()) : ""));
    const Json before = items();
    ASSERT_TRUE(succeeds(job_with(folder.write("two.csv", rows), "") + "[block]\n"));
    for (const Json& one : before) {
      if (!one.contains("photo") || one["status"] == "failed" || one["check_rms_units"].is_null())
        continue;
      const auto square_of = [](const Json& own) {
        return own["check_marks"].get<int>() * std::pow(own["check_rms_units"].get<double>(), 2);
      };
      squares[one["surface"]][0] += square_of(one),
          squares[one["surface"]][1] += square_of(item(one["name"]));
    }
    EXPECT_EQ(item("block")["oriented"], item("block")["photos"]);
    ASSERT_EQ(squares.size(), planes.size());
    for (const auto& [plane, both] : squares) EXPECT_LE(both[1], both[0]) << plane;
  }
};

TEST_F(RealBlock, CyprusArch) {
  expect_no_worse_with_two_marks("cyprus-arch", {"pier_front", "pier_side"});
}
// A homography of each photo takes up some of this phone's rolling shutter, which no camera does.
TEST_F(RealBlock, BerlinCathedral) {
  expect_no_worse_with_two_marks("berlin-cathedral", {"mosaic"}, true);
}
TEST_F(RealBlock, ArchOfConstantine) {
  expect_no_worse_with_two_marks("constantine-arch", {"attic", "end_wall"});
}

// Among so few points a slip bends the block, and raises the residuals of all.
TEST_F(RealBlock, NamesASlipInAUsualSurveyWithTheDefaultSigmas) {
  const std::filesystem::path data = shared_path("data/photos/cyprus-arch");
  SKIP_WITHOUT(data);
  using Ids = std::vector<std::string>;
  const Ids spread{"6574", "2358", "5447", "3966", "6379", "6355", "782", "6180"};
  const Ids on_one_pier{"6357", "6645", "6382", "6636", "6615", "5551"};
  const auto job_with = [&](const Ids& ids, const Eigen::Vector3d& slip) {
    std::string points = "id,X,Y,Z\n", marks = "photo,id,x,y\n";
    for (const SurveyPoint& point : read_points(data / "points.csv").points) {
      if (std::ranges::count(ids, point.id) == 0) continue;
      const Eigen::Vector3d at =
          Eigen::Vector3d(point.position.data()) + (point.id == ids[0] ? 1 : 0) * slip;
      points += fmt::format("{},{},{},{}\n", point.id, at.x(), at.y(), at.z());
    }
    const std::vector<Mark> all = read_marks(data / "marks.csv").marks;
    for (const std::string& id : ids) {
      std::vector<Mark> own = all;
      std::erase_if(own, [&](const Mark& mark) { return mark.id != id; });
      for (const Mark& mark : {own.front(), own.back()})
        marks += fmt::format("{},{},{},{}\n", mark.photo, id, mark.x_px, mark.y_px);
    }
    folder.write("points.csv", points), folder.write("marks.csv", marks);
    return fmt::format("[photos]\nfiles = '{}/photos'\n[block]\n", data.string());
  };
  const Centres truth = centres_in(data / "cameras.json");

  for (const auto& [ids, slip] : {std::pair(spread, Eigen::Vector3d(0.09, 0, 0)),
                                  {spread, {0.03, 0, 0}},
                                  {on_one_pier, {0, 0.27, 0}}}) {
    ASSERT_TRUE(succeeds(job_with(ids, slip)));
    EXPECT_EQ(item("block")["blunders"], Json::array({ids[0]}));
    for (const auto& [name, centre] : centres_in(out("cameras.json")))
      EXPECT_LT((centre - truth.at(name)).norm(), 0.02) << name;
  }

  ASSERT_TRUE(succeeds(job_with(spread, {0, 0, 0}) + "point_sigma = 0.05\n"));
  EXPECT_GT(item("block")["error_units"], 0.05);
}

TEST_F(RealBlock, TurnedPhotosWithMarksNeedTheirGrid) {
  SKIP_WITHOUT(ring);

  const Ended ended =
      run(ring_photos + fmt::format("[control]\nmarks = '{}/ties.csv'\n[block]\n", ring.string()));

  EXPECT_EQ(ended.status, 2);
  EXPECT_THAT(ended.messages, testing::HasSubstr("set pixel_grid"));
}

TEST_F(RealBlock, PublishedMeasurementsGiveThePublishedAdjustment) {
  SKIP_WITHOUT(ring);

  ASSERT_TRUE(succeeds(
      ring_photos +
      fmt::format(
          "[control]\nmarks = '{}/ties.csv'\npixel_grid = 'stored'\n[block]\nties = 'marks'\n",
          ring.string())));

  const Json block = item("block");
  EXPECT_EQ(block["oriented"], 60);
  EXPECT_GT(block["ties"], 26'000);
  EXPECT_EQ(block["blunders"].size(), 0U);
  // Published: 0.583, by a lens without the tangential terms.
  EXPECT_THAT(block["sigma0_px"].get<double>(), testing::AllOf(testing::Gt(0.5), testing::Le(0.6)));
  EXPECT_NEAR(block["lenses"][0]["terms"]["fx"], 3828.6, 0.002 * 3828.6);
  EXPECT_LT(median_error_of_ring(), 0.05);
}

TEST_F(RealBlock, ARingWhoseSidesLookAlikeClosesWithoutAMark) {
  SKIP_WITHOUT(ring);

  const Ended ended = run(ring_photos + "[block]\n", {"--memory", "1GB"});

  ASSERT_EQ(ended.status, 0) << ended.messages;
  EXPECT_EQ(item("block")["oriented"], 60);
  EXPECT_LT(median_error_of_ring(), 0.05);
  EXPECT_LT(ended.peak_bytes, 1e9);
}

}  // namespace
}  // namespace recto::test
