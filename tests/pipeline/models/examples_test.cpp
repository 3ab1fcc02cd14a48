// `recto example mesh` and `column`, against what they were painted from.
#include <fmt/core.h>

#include "examples/column.hpp"
#include "host/base/file.hpp"
#include "tests/pipeline/models/job_folder.hpp"

namespace recto::test {
namespace {

class Example : public JobFolder {
 protected:
  void run_example(const std::string& name) const {
    ASSERT_EQ(run_recto({"example", name, folder.path()}).status, 0);
    ASSERT_TRUE(succeeds(read_file(folder / "job.toml")));
    EXPECT_EQ(read_file(folder / "marks.csv"),
              read_file(source_path("configs") / name / "marks.csv"));
    for (const Json& one : items()) EXPECT_EQ(one["warnings"], Json::array()) << one["name"];
  }
};

TEST_F(Example, TheChapelsWallShowsNeitherThePierNorTheVisitor) {
  ASSERT_NO_FATAL_FAILURE(run_example("mesh"));
  EXPECT_LT(item("walls")["check_rms_share"], 0.0005);
  // The layer has only two photos of its brickwork, which matches itself a brick further on.
  EXPECT_LT(item("phases")["displacement_units"]["p95"].get<double>(), 0.014);  // A photo's pixel.
  const Placed wall = placed("south-wall");
  int foreign = 0;
  for (int y = 3; y < wall.picture.height() - 3; ++y) {
    for (int x = 3; x < wall.picture.width() - 3; ++x) {
      const Rgb colour = wall.colour(x, y);
      const bool is_green = colour[1] > colour[0] + 50, is_yellow = colour[1] > colour[2] + 45;
      foreign += !wall.shows(x, y) || is_green || is_yellow;
    }
  }
  EXPECT_EQ(foreign, 0);
  // The visitor's face has nearly the colour of the window's frame, and lies over its blue glass.
  const Rgb glass = wall.colour(int(6.62 / 0.008), int((4 - 1.72) / 0.008));
  EXPECT_GT(glass[2], glass[0]);
  const Json gaps = item("chapel")["gaps"];
  ASSERT_EQ(gaps.size(), 1);
  EXPECT_LT(gaps[0]["largest_units"], 1e-6);
}

// Each patch of the image is shifted over the truth to where it fits best.
TEST_F(Example, TheColumnsPatternIsInPlaceFromFourPoints) {
  constexpr int patch_px = 60, reach_px = 6;
  ASSERT_NO_FATAL_FAILURE(run_example("column"));
  const Placed shaft = placed("shaft");
  const Json& unrolled = shaft.element["unrolled"];
  const double first_deg = unrolled["first_column_deg"], step_deg = unrolled["column_step_deg"],
               row_step = unrolled["row_step"];
  Eigen::ArrayXXf found(shaft.picture.width(), shaft.picture.height()), truth = found;
  for (int y = 0; y < found.cols(); ++y) {
    for (int x = 0; x < found.rows(); ++x) {
      found(x, y) = shaft.colour(x, y)[1];
      truth(x, y) =
          column_colour(first_deg + x * step_deg, column_height - (y + 0.5) * row_step)[1];
    }
  }
  double worst_px = 0, least_match = 1;
  for (const int y : {40, 170, 370, 700}) {
    for (int x = 40; x + patch_px + reach_px < found.rows(); x += 157) {
      const Eigen::ArrayXXf patch = found.block(x, y, patch_px, patch_px);
      const Eigen::ArrayXXf matches =
          Eigen::ArrayXXf::NullaryExpr(2 * reach_px + 1, 2 * reach_px + 1, [&](int i, int j) {
            return float(correlation(
                patch, truth.block(x + i - reach_px, y + j - reach_px, patch_px, patch_px)));
          });
      Eigen::Index i = 0, j = 0;
      least_match = std::min<double>(least_match, matches.maxCoeff(&i, &j));
      worst_px = std::max(worst_px, std::hypot(i - reach_px, j - reach_px));
    }
  }
  fmt::print("the worst patch is {:.2f}% of the height off; check points {:.3f}% RMS\n",
             100 * worst_px * row_step / column_height,
             100 * item("shaft")["check_rms_units"].get<double>() / column_height);
  EXPECT_LT(worst_px * row_step, 0.005 * column_height);
  EXPECT_GT(least_match, 0.8);
}

}  // namespace
}  // namespace recto::test
