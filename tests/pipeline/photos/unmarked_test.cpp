// Photos that nobody has marked. The scene is a sheet of 0.9 x 0.7 m in Z = 0 with four dots, and a
// result is right if its element puts the dots where they were printed.
#include <fmt/core.h>
#include <gmock/gmock.h>

#include <opencv2/aruco.hpp>
#include <opencv2/imgproc.hpp>

#include "host/base/file.hpp"
#include "host/io/image/image_writer.hpp"
#include "pipeline/json/results.hpp"
#include "pipeline/photos/survey.hpp"
#include "pipeline/run/run_plan.hpp"
#include "tests/host/detect/scenes.hpp"
#include "tests/pipeline/photos/photo_job.hpp"
#include "tests/support/errors.hpp"

namespace recto::test {
namespace {

const cv::Size sheet_px{900, 700};
const std::vector<Eigen::Vector2d> sheet_dots{{260, 250}, {660, 250}, {660, 450}, {260, 450}};
const std::vector<Eigen::Vector2d> sheet_corners{
    {-0.5, -0.5}, {899.5, -0.5}, {899.5, 699.5}, {-0.5, 699.5}};

Eigen::Vector3d on_sheet(const Eigen::Vector2d& px) {
  return {(px.x() + 0.5) / 1000, (699.5 - px.y()) / 1000, 0};
}

class Unmarked : public testing::Test {
 protected:
  void photograph(const std::string& name, const Shot& shot, double light = 1) {
    cv::Mat dotted = sheet.clone();
    for (const Eigen::Vector2d& dot : sheet_dots) {
      cv::circle(dotted, cv::Point(int(dot.x()), int(dot.y())), 26, 221, cv::FILLED);
      cv::circle(dotted, cv::Point(int(dot.x()), int(dot.y())), 10, 30, cv::FILLED);
    }
    save(name, shot.of(dotted) * light);
  }

  void save(const std::string& name, const cv::Mat& photo) const {
    std::filesystem::create_directories(folder / "photos");
    write_image(folder / "photos" / name, view_of(photo), {.compress = false});
  }

  // The points are called 1, 2, 3...
  void mark(const std::string& photo, const Shot& shot,
            const std::vector<Eigen::Vector2d>& places) {
    std::string points = "id,X,Y,Z\n", marks = "photo,id,x,y\n";
    for (std::size_t i = 0; i < places.size(); ++i) {
      const Eigen::Vector2d px = shot.to_photo(sheet, places[i]);
      points +=
          fmt::format("{},{},{},0\n", i + 1, on_sheet(places[i]).x(), on_sheet(places[i]).y());
      marks += fmt::format("{},{},{},{}\n", photo, i + 1, px.x(), px.y());
    }
    folder.write("points.csv", points);
    folder.write("marks.csv", marks);
  }

  // The outcomes, by the items' names.
  std::map<std::string, Outcome> run(const std::string& job,
                                     const std::string& photo_keys = "") const {
    Plan plan = plan_job(folder.write("job.toml", job + "\n[photos]\n" + photo_keys));
    Devices devices = open_devices({DeviceChoice::Kind::cpu}, 0);
    RunObserver silent;
    RunResult result = run_plan(plan, {.output = folder / "out"}, devices, silent);
    std::map<std::string, Outcome> outcomes;
    for (std::size_t i = 0; i < plan.items.size(); ++i) {
      Outcome& outcome = outcomes[plan.items[i].name] = result.outcomes[i];
      outcome.findings = findings_of(plan.items[i], result.outcomes[i]);
    }
    return outcomes;
  }

  // `origin` is the place on the sheet that the result's coordinates count from.
  double dot_error_mm(const std::string& stem, const Eigen::Vector3d& origin = {0, 0, 0}) const {
    const Rectified image((folder / "out/plane" / (stem + ".tif")).lexically_normal());
    double worst = 0;
    for (const Eigen::Vector2d& dot : sheet_dots) {
      const Eigen::Vector3d printed = on_sheet(dot) - origin;
      const Eigen::Vector3d first = image.position(0, 0) - printed;
      const Eigen::Vector3d across = image.vector("x_step"), down = image.vector("y_step");
      std::vector<std::pair<Eigen::Vector3d, double>> samples;
      double brightest = 0;
      for (int row = 0; row < image.picture.height(); ++row) {
        for (int column = 0; column < image.picture.width(); ++column) {
          const double x = first.x() + column * across.x() + row * down.x();
          const double y = first.y() + column * across.y() + row * down.y();
          if (std::hypot(x, y) > 0.018) continue;
          samples.emplace_back(Eigen::Vector3d(x, y, 0), image.picture.at(column, row));
          brightest = std::max(brightest, samples.back().second);
        }
      }
      Eigen::Vector3d sum = Eigen::Vector3d::Zero();
      double weight = 0;
      for (const auto& [offset, level] : samples) {
        sum += offset * std::max(0.0, 0.8 * brightest - level);
        weight += std::max(0.0, 0.8 * brightest - level);
      }
      worst = std::max(worst, weight > 0 ? 1000 * sum.norm() / weight : 1e9);
    }
    return worst;
  }

  void print_marker(int id, cv::Point corner, int side_px) {
    cv::Mat marker;
    cv::aruco::drawMarker(cv::aruco::getPredefinedDictionary(cv::aruco::DICT_4X4_50), id, side_px,
                          marker);
    cv::Mat(marker * 0.75 + 30).copyTo(sheet({corner, marker.size()}));
  }

  TempFolder folder;
  cv::Mat sheet = plaster(sheet_px, 3);
  const Shot slanted{.zoom = 0.68, .turn_deg = 4, .slant = 0.08, .background = 20};
  const Shot drifted{.zoom = 0.72, .turn_deg = 1, .shift_px = {14, -9}, .slant = 0.05};
};

// A photo's pixel covers 1.4 mm, so this is a quarter of one.
constexpr double most_dot_error_mm = 0.35;

TEST_F(Unmarked, FollowTheReferenceThroughDriftAndDusk) {
  photograph("0.tif", slanted);
  photograph("1.tif", drifted, 0.6);
  save("other.tif", drifted.of(plaster(sheet_px, 4)));
  mark("0.tif", slanted, {{80, 60}, {820, 70}, {810, 640}, {90, 630}, {400, 300}});
  const std::string job = "[align]\nreference = '0.tif'";

  auto outcomes = run(job);
  EXPECT_LT(dot_error_mm("1"), most_dot_error_mm);
  EXPECT_THAT(json_of(outcomes["plane/1.tif"].findings->result),
              testing::HasSubstr("\"alignment\""));
  EXPECT_EQ(outcomes["plane/other.tif"].status, Status::failed);
  EXPECT_THAT(outcomes["plane/other.tif"].reason, testing::HasSubstr("other.tif"));
  EXPECT_FALSE(std::filesystem::exists(folder / "out/plane/other.tif"));

  EXPECT_GT(outcomes["plane/1.tif"].findings->error_units.value_or(0),
            outcomes["plane/0.tif"].findings->error_units.value_or(1));

  auto again = run(job);
  EXPECT_EQ(again["plane/1.tif"].status, Status::skipped);
  // The journal gives a result back as its text.
  Findings stored = outcomes["plane/1.tif"].findings.value();
  stored.result = {StoredJson{json_of(stored.result)}};
  EXPECT_EQ(again["plane/1.tif"].findings, stored);

  mark("0.tif", slanted, {{80, 60}, {820, 70}, {810, 640}, {90, 630}, {500, 300}});
  EXPECT_EQ(run(job)["plane/1.tif"].status, Status::done);
}

TEST_F(Unmarked, JoinTheMosaicOfTheReference) {
  photograph("0.tif", slanted);
  photograph("1.tif", drifted);
  save("other.tif", drifted.of(plaster(sheet_px, 4)));
  mark("0.tif", slanted, sheet_corners);

  auto outcomes = run(
      "[align]\nreference = '0.tif'\n[[surface]]\nmosaic = true\ntexture = { photos = ['1.tif'] }");

  EXPECT_EQ(outcomes.at("plane").status, Status::done);
  EXPECT_LT(dot_error_mm("../plane"), most_dot_error_mm);
  EXPECT_THAT(outcomes["plane/1.tif"].findings->summary, testing::HasSubstr("aligned to"));
  EXPECT_THAT(outcomes["plane/other.tif"].reason, testing::HasSubstr("other.tif: the surface"));
}

TEST_F(Unmarked, CopyTheMarksOfAFixedCamera) {
  photograph("0.tif", slanted);
  photograph("1.tif", slanted, 0.7);
  mark("0.tif", slanted, sheet_corners);
  run("[align]\nreference = '0.tif'\ntrack = false");

  EXPECT_LT(dot_error_mm("1"), most_dot_error_mm);
  EXPECT_THAT(error_of([&] { return run("[align]\nreference = '1.tif'"); }),
              testing::HasSubstr("job.toml:2"));
}

TEST_F(Unmarked, ArePlacedBySurveyedArucoMarkers) {
  std::string points = "id,X,Y,Z\n";
  const cv::Point places[] = {{60, 60}, {750, 70}, {740, 550}, {70, 540}};
  for (int id = 0; id < 4; ++id) {
    sheet({places[id] - cv::Point(20, 20), cv::Size(130, 130)}) = 221;
    print_marker(id, places[id], 90);
    const Eigen::Vector3d centre = on_sheet({places[id].x + 44.5, places[id].y + 44.5});
    points += fmt::format("{},{},{},0\n", id, centre.x(), centre.y());
  }
  folder.write("points.csv", points);
  photograph("a.tif", slanted);
  save("bare.tif", slanted.of(plaster(sheet_px, 4)));

  auto outcomes = run("[target]\nkind = 'aruco'\ndictionary = '4X4_50'");
  EXPECT_LT(dot_error_mm("a"), most_dot_error_mm);
  EXPECT_THAT(outcomes["plane/bare.tif"].reason, testing::HasSubstr("none of the markers"));

  photograph("b.tif", drifted);
  outcomes = run("[target]\nkind = 'aruco'\ndictionary = '4X4_50'\n[[surface]]\nmosaic = true");
  EXPECT_LT(dot_error_mm("../plane"), most_dot_error_mm);
  EXPECT_THAT(outcomes["bare.tif"].reason, testing::HasSubstr("none of the markers"));
}

TEST_F(Unmarked, ArePlacedByABoard) {
  for (const bool has_markers : {false, true}) {
    // Seven by four squares of 100 px. The dots lie on black ones, clear of the markers.
    sheet = 221;
    for (int at = 0, id = 0; at < 28; ++at) {
      const cv::Point corner(110 + at % 7 * 100, 200 + at / 7 * 100);
      if ((at % 7 + at / 7) % 2 == 1 && has_markers)
        print_marker(id++, corner + cv::Point(14, 14), 72);
      if ((at % 7 + at / 7) % 2 == 0) sheet({corner, cv::Size(100, 100)}) = 30;
    }
    photograph("a.tif", slanted);
    run(has_markers ? "[target]\nkind = 'charuco'\nsquares = [7, 4]\nsquare_size = 0.1\n"
                      "marker_size = 0.072\ndictionary = '4X4_50'"
                    : "[target]\nkind = 'chessboard'\nsquares = [7, 4]\nsquare_size = 0.1");

    EXPECT_LT(dot_error_mm("a", on_sheet({109.5, 599.5})), most_dot_error_mm) << has_markers;
  }
}

TEST_F(Unmarked, ArePlacedByARectanglesCornersOrItsOutline) {
  photograph("marked.tif", slanted);
  photograph("found.tif", {.zoom = 0.6, .turn_deg = -6, .slant = -0.1, .background = 20});
  mark("marked.tif", slanted, sheet_corners);
  run("[control]\nmarks = 'marks.csv'\n[target]\nkind = 'rectangle'\nwidth = 0.9\nheight = 0.7");
  EXPECT_LT(dot_error_mm("marked"), most_dot_error_mm);
  EXPECT_LT(dot_error_mm("found"), most_dot_error_mm);

  auto outcomes = run("[target]\nkind = 'rectangle'\nwidth = 0.9\nheight = 0.3");
  EXPECT_THAT(outcomes["plane/found.tif"].reason, testing::HasSubstr("other proportions"));
}

TEST_F(Unmarked, TakeThePaintingOrItsFrameByTheGivenProportions) {
  const cv::Rect painting(60, 60, 780, 580);
  const cv::Mat canvas = sheet(painting) * 0.5 + 110;
  sheet = 70;
  canvas.copyTo(sheet(painting));
  photograph("a.tif", {.zoom = 0.7, .turn_deg = 3, .background = 230});
  const auto warnings_with = [&](const std::string& size) {
    return run("[target]\nkind = 'rectangle'\n" + size)["plane/a.tif"].findings->warnings;
  };
  const auto is_in_doubt = testing::Contains(testing::HasSubstr("two outlines"));

  EXPECT_THAT(warnings_with("width = 0.78\nheight = 0.58"), testing::Not(is_in_doubt));
  EXPECT_LT(dot_error_mm("a", {0.06, 0.06, 0}), most_dot_error_mm);
  EXPECT_THAT(warnings_with("width = 0.9\nheight = 0.7"), testing::Not(is_in_doubt));
  EXPECT_LT(dot_error_mm("a"), most_dot_error_mm);
  EXPECT_THAT(warnings_with("width = 0.78"), is_in_doubt);
}

TEST_F(Unmarked, FailWhereOnlyAPartOfACutOffObjectIsFound) {
  sheet = 200;
  sheet({200, 150, 520, 380}) = 120;
  photograph("a.tif", {.zoom = 0.75, .turn_deg = 2, .shift_px = {130, 0}, .background = 30});

  for (const std::string size : {"width = 0.9\nheight = 0.7", "width = 0.9"}) {
    EXPECT_THAT(run("[target]\nkind = 'rectangle'\n" + size)["plane/a.tif"].reason,
                testing::HasSubstr("cuts off"));
  }
}

TEST_F(Unmarked, KeepTheirProportionsInAScanOfUnequalResolutions) {
  cv::Mat scan = sheet.clone();
  for (const Eigen::Vector2d& dot : sheet_dots) {
    cv::circle(scan, cv::Point(int(dot.x()), int(dot.y())), 26, 221, cv::FILLED);
    cv::circle(scan, cv::Point(int(dot.x()), int(dot.y())), 10, 30, cv::FILLED);
  }
  cv::resize(scan, scan, {900, 350}, 0, 0, cv::INTER_AREA);
  write_image(folder / "scan.jpg", view_of(scan), {ImageFormat::jpeg});
  std::string jpeg = read_file(folder / "scan.jpg");
  folder.write("photos/a.jpg", jpeg.replace(jpeg.find("JFIF") + 7, 5, {1, 0, 100, 0, 50}));
  folder.write("marks.csv", "photo,id,x,y\na.jpg,1,100,50\na.jpg,2,400,250\n");
  run("[[control.distance]]\npoints = ['1', '2']\nlength = 0.5");

  EXPECT_LT(dot_error_mm("a"), most_dot_error_mm);
}

TEST_F(Unmarked, KeepTheRolesOfTheirPointsInAGroupThatGivesNone) {
  folder.write("points.csv", "id,X,Y,Z,role\nA,0,0,0,control\nB,1,0,0,check\n");
  Plan plan;
  const Survey survey = read_survey({.points = folder / "points.csv",
                                     .groups = folder.write("groups.csv", "group,id\ng,A\ng,B\n")},
                                    "m", plan);

  EXPECT_EQ(survey.groups.at("g"), (PointRoles{{0, PointRole::control}, {1, PointRole::check}}));
}

TEST_F(Unmarked, ArePlacedByLinesAndDistances) {
  photograph("a.tif", slanted);
  mark("a.tif", slanted, {{100, 100}, {800, 100}, {800, 600}, {100, 600}});
  run(R"([control]
marks = "marks.csv"
line = [{ direction = "horizontal", points = ["1", "2"] },
        { direction = "horizontal", points = ["4", "3"] },
        { direction = "vertical", points = ["1", "4"] },
        { direction = "vertical", points = ["2", "3"] }]
distance = [{ points = ["1", "2"], length = 0.7 }, { points = ["2", "3"], length = 0.5 }])");

  EXPECT_LT(dot_error_mm("a", on_sheet({100, 600})), most_dot_error_mm);
}

TEST_F(Unmarked, AreOnlyScaledByOneDistanceAndSaySo) {
  const Shot square_on{.zoom = 0.8};
  photograph("a.tif", square_on);
  mark("a.tif", square_on, {{100, 100}, {400, 500}});
  auto outcomes = run("[[control.distance]]\npoints = ['1', '2']\nlength = 0.5");

  EXPECT_THAT(outcomes["plane/a.tif"].findings->warnings,
              testing::Contains(testing::HasSubstr("only scaled")));
  // The photo's lower left corner.
  EXPECT_LT(dot_error_mm("a", on_sheet({450 - 400.5 / 0.8, 350 + 299.5 / 0.8})), most_dot_error_mm);
}

TEST_F(Unmarked, ArePlacedByKnownCameras) {
  // Straight down from 1 m, above the sheet's pixel (450, 350).
  const Shot square_on{.zoom = 0.8};
  photograph("a.tif", square_on);
  photograph("elsewhere.tif", square_on);
  mark("a.tif", square_on, sheet_corners);
  const Eigen::Vector3d foot = on_sheet({450, 350});
  folder.write("sparse/cameras.txt", "1 PINHOLE 800 600 800 800 400.5 300.5\n");
  folder.write("sparse/images.txt",
               fmt::format("1 0 1 0 0 {} {} 1 1 a.tif\n\n2 0 1 0 0 30 0 1 1 elsewhere.tif\n\n",
                           -foot.x(), foot.y()));
  std::filesystem::remove(folder / "marks.csv");

  auto outcomes = run("", "cameras = 'sparse'");
  EXPECT_THAT(outcomes["elsewhere.tif"].reason, testing::HasSubstr("shows none"));
  EXPECT_LT(dot_error_mm("a"), most_dot_error_mm);
}

}  // namespace
}  // namespace recto::test
