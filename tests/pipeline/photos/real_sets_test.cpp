// The figures of docs/planes.md, which these tests print.
#include <fmt/core.h>
#include <gtest/gtest.h>

#include <Eigen/Core>
#include <algorithm>
#include <set>
#include <sstream>

#include "host/base/file.hpp"
#include "host/io/control/control.hpp"
#include "tests/pipeline/photos/photo_job.hpp"

namespace recto::test {
namespace {

using Path = std::filesystem::path;

Plan plan_set(const Path& set, const Path& groups, const std::string& rest) {
  const TempFolder folder;
  return plan_job(folder.write(
      "job.toml", fmt::format("[photos]\nfiles = '{0}/photos'\n[control]\npixel_grid = 'stored'\n"
                              "points = '{0}/points.csv'\nmarks = '{0}/marks.csv'\n"
                              "groups = '{1}'\n{2}",
                              set.string(), groups.string(), rest)));
}

// The check error of a plain linear fit, by the item's name.
std::map<std::string, double> reference_errors_px(const Path& set) {
  std::string text = read_file(set / "reference.csv");
  std::ranges::replace(text, ',', ' ');
  std::istringstream lines(text);
  std::map<std::string, double> errors;
  for (std::string line, group, photo, model; std::getline(lines, line);) {
    double control = 0, check = 0, error_px = 0;
    std::istringstream(line) >> group >> photo >> model >> control >> check >> error_px;
    if (model == "homography") errors[fmt::format("{}/{}", group, photo)] = error_px;
  }
  return errors;
}

void expect_reference_accuracy(const Path& set) {
  const std::map<std::string, double> reference = reference_errors_px(set);
  std::set<std::string> tables;
  for (const auto& [name, error_px] : reference) {
    tables.insert(fmt::format("[[surface]]\ngroup = '{}'\n", name.substr(0, name.find('/'))));
  }
  std::string surfaces;
  for (const std::string& table : tables) surfaces += table;

  std::size_t compared = 0;
  for (const PlannedItem& item : plan_set(set, set / "groups.csv", surfaces).items) {
    if (!reference.contains(item.name)) continue;
    ASSERT_EQ(item.failure.value_or(""), "");
    const Json fields = fields_of(item);
    const double error_px = fields["check_rms_px"];
    fmt::print("{}: {:.2f} px, {:.2f} of the reference, lens {}\n", item.name, error_px,
               error_px / reference.at(item.name), fields["lens"]["model"].get<std::string>());
    EXPECT_LE(error_px, 1.2 * reference.at(item.name)) << item.name;
    EXPECT_TRUE(fields["blunders"].empty()) << item.name;
    EXPECT_EQ(fields["fit"], "checked") << item.name;
    EXPECT_EQ(item.findings.warnings, std::vector<std::string>()) << item.name;
    // With so many check points, theirs is about the true error.
    const double ratio =
        item.findings.error_units.value() / fields["check_rms_units"].get<double>();
    EXPECT_TRUE(ratio > 0.99 && ratio < 2) << item.name << ": " << ratio;
    ++compared;
  }
  EXPECT_EQ(compared, reference.size());
}

TEST(RealSets, BuildingsAreAsAccurateAsTheReferenceAndLoseNoMark) {
  for (const char* name : {"cyprus-arch", "berlin-cathedral", "constantine-arch"}) {
    const Path set = shared_path("data/photos") / name;
    SKIP_WITHOUT(set);
    expect_reference_accuracy(set);
  }
}

// The centroid of the dark pixels around a surveyed dot. Nothing where the photo cuts it off.
std::optional<double> dot_error(const Rectified& image, const Eigen::Vector3d& dot) {
  const double size = image.vector("x_step").norm();
  const Eigen::Vector3d offset = (dot - image.vector("origin")) / (size * size);
  const Eigen::Vector2d expected(offset.dot(image.vector("x_step")),
                                 offset.dot(image.vector("y_step")));
  // Wider than a dot, and inside the rings around the four corner dots.
  const int radius = static_cast<int>(0.025 / size);
  std::vector<std::pair<Eigen::Vector2d, int>> pixels;
  int darkest = 255, lightest = 0;
  for (int dy = -radius; dy <= radius; ++dy) {
    for (int dx = -radius; dx <= radius; ++dx) {
      const int x = static_cast<int>(expected.x()) + dx, y = static_cast<int>(expected.y()) + dy;
      if (dx * dx + dy * dy > radius * radius) continue;
      if (!image.shows(x, y)) return std::nullopt;
      const int grey = pixels.emplace_back(Eigen::Vector2d(x, y), image.picture.at(x, y, 1)).second;
      darkest = std::min(darkest, grey);
      lightest = std::max(lightest, grey);
    }
  }
  Eigen::Vector2d sum = Eigen::Vector2d::Zero();
  double count = 0;
  for (const auto& [at, grey] : pixels) {
    if (2 * grey > darkest + lightest) continue;
    sum += at;
    ++count;
  }
  return size * (sum / count - expected).norm();
}

double worst_dot_rms(const Path& set, const Path& groups, const std::string& lens) {
  const Plan plan = plan_set(set, groups, "[[surface]]\ngroup = 'sheet'\n[lens]\n" + lens);
  const TempFolder output;
  run_into(plan, output.path());
  EXPECT_EQ(plan.items.size(), 6U);
  double worst = 0;
  for (const PlannedItem& item : plan.items) {
    const Rectified image((output / item.name).replace_extension(".tif"));
    double squares = 0, dots = 0;
    for (const SurveyPoint& point : read_points(set / "points.csv").points) {
      if (const auto error = dot_error(image, Eigen::Vector3d(point.position.data()))) {
        squares += *error * *error;
        ++dots;
      }
    }
    EXPECT_GE(dots, 95) << item.name;
    worst = std::max(worst, std::sqrt(squares / dots));
  }
  fmt::print("{}: the worst photo's dots are {:.5f} units RMS from the survey\n", lens, worst);
  return worst;
}

TEST(RealSets, TheSheetsDotsAreTrueWithTheLensEstimated) {
  const Path set = shared_path("data/photos/calibration-sheet");
  SKIP_WITHOUT(set);

  EXPECT_LE(worst_dot_rms(set, set / "groups.csv", "model = 'auto'"), 0.0016);
  // The measurement itself must be able to see a wrong image.
  EXPECT_GT(worst_dot_rms(set, set / "groups.csv", "model = 'none'"), 0.005);
}

TEST(RealSets, TheSheetsDotsAreTrueWithAKnownLensAndFourCorners) {
  const Path set = shared_path("data/photos/calibration-sheet");
  SKIP_WITHOUT(set);
  std::string groups = "group,id,role\n";
  for (const SurveyPoint& point : read_points(set / "points.csv").points) {
    groups += fmt::format("sheet,{},{}\n", point.id, point.id.size() == 4 ? "control" : "check");
  }
  const TempFolder folder;

  EXPECT_LE(worst_dot_rms(set, folder.write("groups.csv", groups),
                          fmt::format("file = '{}'", (set / "cameras.json").string())),
            0.0023);
}

}  // namespace
}  // namespace recto::test
