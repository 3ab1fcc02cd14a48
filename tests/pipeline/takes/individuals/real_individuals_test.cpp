// Pose2Sim's two people and their bystander, against Pose2Sim's own result.
#include <fmt/core.h>

#include <iterator>

#include "host/geometry/statistics.hpp"
#include "tests/pipeline/takes/take_runs.hpp"

namespace recto {
namespace {

class RealIndividuals : public test::TakeRuns {
 protected:
  void SetUp() override {
    if (!exists(set)) GTEST_SKIP() << set << " is absent";
  }

  void solve(const std::string& keys) {
    ASSERT_EQ(
        run(fmt::format("[cameras]\nfile = '{}'\n[[take]]\nobservations = '{}'\n{}",
                        (set / "Calib_qualisys.toml").string(), (set / "pose").string(), keys))
            .status,
        0);
  }

  // For each frame, the distances of the person's points from those of the reference.
  std::vector<std::vector<double>> distances(const std::string& person,
                                             const char* reference) const {
    const test::Positions solved = positions_in(csv("pose"));
    std::istringstream lines(read_file(set / reference));
    std::vector<std::vector<std::string>> rows;
    for (std::string line; std::getline(lines, line);) {
      std::istringstream cells(line);
      rows.emplace_back(std::istream_iterator<std::string>(cells),
                        std::istream_iterator<std::string>());
    }
    std::vector<std::vector<double>> found(100);
    for (int frame = 0; frame < 100; ++frame) {
      for (std::size_t marker = 0; marker + 2 < rows[3].size(); ++marker) {
        const auto own = solved.find({frame, person + ":" + rows[3][marker + 2]});
        const auto cell = [&](int axis) {
          return std::stod(rows.at(5 + frame).at(2 + 3 * marker + axis));
        };
        if (own == solved.end()) continue;
        found[frame].push_back((own->second - Eigen::Vector3d(cell(2), cell(0), cell(1))).norm());
      }
    }
    return found;
  }

  const std::filesystem::path set = test::shared_path("data/mocap/two-people-4cam");
};

TEST_F(RealIndividuals, BothPeopleFollowTheirReferencesThroughout) {
  solve("skeleton = 'BODY_25B'\n");

  for (const auto& [person, reference] :
       {std::pair("person1", "reference_1.trc"), std::pair("person2", "reference_2.trc")}) {
    std::vector<double> all;
    for (std::vector<double>& of_frame : distances(person, reference)) {
      ASSERT_GE(of_frame.size(), 17);
      ASSERT_LT(quantile_of(of_frame, 0.5), 0.05);  // The other is over a metre away.
      all.insert(all.end(), of_frame.begin(), of_frame.end());
    }
    EXPECT_LT(quantile_of(all, 0.5), 0.015) << person;
  }
  EXPECT_EQ(item("pose")["individuals"].size(), 2);
  EXPECT_EQ(item("pose")["bystanders"].size(), 1);
  EXPECT_EQ(item("pose")["warnings"].size(), 1);
}

TEST_F(RealIndividuals, TheOtherSkeletonOf25KeypointsIsDoubted) {
  solve("skeleton = 'BODY_25'\n");

  EXPECT_THAT(item("pose")["warnings"].dump(), testing::HasSubstr("probably misnamed"));
}

}  // namespace
}  // namespace recto
