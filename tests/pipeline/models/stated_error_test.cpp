// What mosaics, meshes and views say of their error, against the closed form of a generated wall.
#include <fmt/core.h>

#include "host/base/file.hpp"
#include "tests/pipeline/models/panel_site.hpp"

namespace recto::test {
namespace {

using testing::AllOf;
using testing::HasSubstr;
using testing::Not;

Panel upright(Eigen::Vector2d left, Eigen::Vector2d right, double low = 0, double high = 2.5) {
  return {{{left.x(), left.y(), low},
           {right.x(), right.y(), low},
           {right.x(), right.y(), high},
           {left.x(), left.y(), high}},
          [from = left.x()](double along, double up) { return wall_colour(from + along, up); }};
}

// The wall of the panel site without its panel, and with a recess from x = 1.4 to 2.6 if wanted.
class StatedError : public PanelSite {
 protected:
  void shoot(double recess = 0) {
    panels = {upright({-1, 0}, {1.4, 0}, 0, 4), upright({2.6, 0}, {5, 0}, 0, 4),
              upright({0, recess}, {4, recess}, 0, 4)};
    for (const Shot& shot : site_shots)
      write_photo(std::string("photos/") + shot.name, shot, scenery_of(panels));
    for (int i = 0; i < 16; ++i) {
      const int row = i / 4;
      add(i % 5 == 1 ? "check" : "control",
          {std::array{0.2, 1.1, 2.9, 3.8}[i % 4], 0, 0.2 + 0.7 * row});
    }
  }

  void add(const std::string& role, const Eigen::Vector3d& at) { points.emplace_back(role, at); }

  // `moved` says how far a photo's marks of one role are misplaced in the world.
  void survey(const std::function<double(const std::string& photo, const std::string& role)>&
                  moved = {}) const {
    std::string table = "id,X,Y,Z\nA,0,0,0\nB,4,0,0\nC,4,0,2.5\nD,0,0,2.5\n",
                groups = "group,id,role\n", marks = "photo,id,x,y\n";
    int id = 0;
    for (const auto& [role, at] : points) {
      table += fmt::format("P{},{},{},{}\n", ++id, at.x(), at.y(), at.z());
      groups += fmt::format("wall,P{},{}\n", id, role);
      for (const Shot& shot : site_shots) {
        if (!is_in_sight(panels, shot.position, at)) continue;
        const Eigen::Vector3d shift(moved ? moved(shot.name, role) : 0, 0, 0);
        marks += mark_row(shot, fmt::format("P{}", id), at + shift, id, int(&shot - site_shots));
      }
    }
    folder.write("points.csv", table);
    folder.write("groups.csv", groups);
    folder.write("marks.csv", marks);
  }

  std::string warnings_of(const std::string& name) const { return item(name)["warnings"].dump(); }

  static std::string flat_mesh(const std::string& more = "") {
    return "[photos]\ncameras = 'cameras.json'\n" + site_control +
           "[[surface]]\nname = 'site'\nkind = 'mesh'\nmesh = 'flat.obj'\n" + more;
  }
  void write_flat_mesh() const {
    folder.write("flat.obj",
                 obj_text(std::vector{upright({0, 0}, {4, 0})}, Eigen::Vector3d::Zero()));
  }

  std::vector<Panel> panels;
  std::vector<std::pair<std::string, Eigen::Vector3d>> points;
};

const std::string front_view = "[[view]]\nname = 'front'\ndirection = [0, 1, 0]\n";

TEST_F(StatedError, AFlatWallIsQuietAndWithinAPixel) {
  shoot();
  survey();
  ASSERT_TRUE(succeeds(site_control + wall_mosaic + front_view));
  for (const char* name : {"wall", "front"}) {
    EXPECT_EQ(warnings_of(name), "[]");
    EXPECT_LT(item(name)["displacement_units"]["p95"].get<double>(), 0.007);  // A photo's pixel.
    EXPECT_LT(item(name)["error_units"].get<double>(), 0.007);
  }
}

TEST_F(StatedError, AMosaicAndItsViewStateTheErrorOfThePhotosThatTheyUse) {
  shoot();
  survey([](const auto& photo, const auto& role) {
    return photo == "left.png" && role == "control" ? 0.027 : 0;
  });
  for (const auto& [photo, low, high] :
       {std::tuple("left.png", 0.024, 0.03), {"right.png", 0.0, 0.004}}) {
    ASSERT_TRUE(succeeds(fmt::format("{}{}texture.photos = '{}'\n{}", site_control, wall_mosaic,
                                     photo, front_view)));
    for (const char* name : {"wall", "front"}) {
      EXPECT_THAT(item(name)["check_rms_units"].get<double>(),
                  AllOf(testing::Gt(low), testing::Lt(high)));
      EXPECT_EQ(placed(name).element["fit"]["check_rms_units"], item(name)["check_rms_units"]);
      EXPECT_TRUE(item(name).at("displacement_units").is_null());
    }
  }
}

TEST_F(StatedError, TheErrorsOfPhotosAreWeighedByTheirShares) {
  shoot();
  survey([](const auto& photo, const auto& role) {
    return photo == "middle.png" && role == "check" ? 0.02 : 0;
  });
  ASSERT_TRUE(succeeds(
      site_control + wall_mosaic +
      "texture.mask = [{photo = 'middle.png', pixels = [0, 0, 360, 0, 360, 480, 0, 480]}]\n"));
  const double share = item("wall")["sources"][1]["share"];
  ASSERT_NEAR(share, 0.4, 0.15);
  EXPECT_NEAR(item("wall")["check_rms_units"].get<double>(), 0.02 * std::sqrt(share), 0.002);
}

TEST_F(StatedError, AMosaicAndItsViewCarryTheWarningsOfThePhotosThatTheyUse) {
  shoot();
  points.clear();
  for (int i = 0; i < 9; ++i) {
    const int row = i / 3;
    add(i == 4 ? "check" : "control", {0.3 + 0.2 * (i % 3), 0, 0.3 + 0.2 * row});
  }
  survey();
  ASSERT_TRUE(succeeds(site_control + wall_mosaic + "texture.photos = 'left.png'\n" + front_view));
  for (const char* name : {"wall", "front"}) {
    EXPECT_THAT(warnings_of(name), AllOf(HasSubstr("from left.png: the marks are bunched"),
                                         Not(HasSubstr("right.png"))));
  }
}

// The ray through (x, z) from a camera at distance D meets the recess d / D of its way further on.
TEST_F(StatedError, ReliefThatNoMarkShowsIsMeasuredAndWarnedOf) {
  constexpr double recess = 0.5;
  shoot(recess);
  survey();
  ASSERT_TRUE(succeeds(site_control + wall_mosaic +
                       "texture = {photos = ['left.png', 'middle.png'], outvote = false}\n" +
                       front_view));
  for (const std::string name : {"wall", "front"}) {
    const Placed image = placed(name);
    const Picture sources = picture_in(out(name + ".maps/source.tif"));
    const std::string left = item(name)["sources"][0]["map_colour"];
    std::vector<double> truth;
    double squares = 0;
    for (int row = 0; row < sources.height(); ++row) {
      for (int column = 0; column < sources.width(); ++column) {
        const Eigen::Vector3d at = image.point_at(column, row);
        const bool is_left =
            fmt::format("#{:02x}", int(sources.at(column, row, 0))) == left.substr(0, 3);
        const Eigen::Vector3d ray = at - site_shots[is_left ? 0 : 1].position;
        truth.push_back(std::abs(at.x() - 2) < 0.6 ? recess * std::hypot(ray.x(), ray.z()) / ray.y()
                                                   : 0);
        squares += truth.back() * truth.back();
      }
    }
    std::ranges::sort(truth);
    const double p95 = truth[truth.size() * 95 / 100],
                 rms = std::sqrt(squares / double(truth.size()));
    const Json found = item(name);
    fmt::print("{}: p95 {} for {:.4f}, error {} for {:.4f}\n", name,
               found["displacement_units"]["p95"].dump(), p95, found["error_units"].dump(), rms);
    EXPECT_LT(found["check_rms_units"].get<double>(), 0.004);
    EXPECT_LT(found["displacement_units"]["median"].get<double>(), 0.004);
    EXPECT_NEAR(found["displacement_units"]["p95"].get<double>(), p95, 0.25 * p95);
    EXPECT_NEAR(found["error_units"].get<double>(), rms, 0.3 * rms);
    EXPECT_THAT(warnings_of(name), HasSubstr("disagree about where details lie"));
  }
  EXPECT_THAT(warnings_of("wall"), HasSubstr(R"(to its [[surface]]: relief = \"photos\")"));
  EXPECT_THAT(warnings_of("front"), HasSubstr(R"([[surface]] of \"wall\": relief = \"photos\")"));
}

TEST_F(StatedError, WhatADefaultMarginShowsIsStatedWithoutAWarning) {
  panels = {upright({0, 0}, {4, 0}, 0.2, 0.8), upright({-2, 0.3}, {6, 0.3}, 0, 4)};
  for (const Shot& shot : site_shots) {
    write_photo(std::string("photos/") + shot.name, shot, scenery_of(panels));
  }
  for (int i = 0; i < 15; ++i) {
    const int row = i / 5;
    add(i % 6 == 1 ? "check" : "control", {0.02 + 0.99 * (i % 5), 0, 0.22 + 0.28 * row});
  }
  survey();
  ASSERT_TRUE(succeeds(site_control + "[[surface]]\ngroup = 'wall'\nmosaic = true\n"));
  EXPECT_EQ(warnings_of("wall"), "[]");
  EXPECT_GT(item("wall")["error_units"].get<double>(),
            5 * item("wall")["check_rms_units"].get<double>());
}

TEST_F(StatedError, APhotoWhoseMarksAreAllShiftedIsNoticed) {
  shoot();
  for (const double shift : {0.05, 0.4}) {
    survey([&](const auto& photo, const auto&) { return photo == "left.png" ? shift : 0; });
    ASSERT_TRUE(
        succeeds(site_control + wall_mosaic + "texture.photos = ['left.png', 'right.png']\n"));
    EXPECT_LT(item("wall")["check_rms_units"].get<double>(), 0.004);
    EXPECT_GT(3 * item("wall")["error_units"].get<double>(), shift);
    EXPECT_THAT(warnings_of("wall"), HasSubstr("out of place"));
  }
}

TEST_F(StatedError, CheckPointsCountHoweverFarFromTheMeshTheyAre) {
  write_flat_mesh();
  for (const double recess : {0.1, 0.35, 1.5}) {
    points.clear();
    shoot(recess);
    for (const double z : {0.8, 1.2, 1.7}) add("check", {2, recess, z});
    survey();
    const Ended ended = run(flat_mesh());
    ASSERT_EQ(ended.status, 0) << ended.messages;
    // Three of the six check points are in the recess, and this photo looks straight into it.
    const Json photo = item("site/middle.png");
    EXPECT_NEAR(photo["check_rms_units"].get<double>(), recess / std::sqrt(2), 0.02 * recess);
    EXPECT_EQ(photo["check_marks"], 6);
    EXPECT_GT(item("site")["error_units"].get<double>(), 0.5 * recess);
    EXPECT_EQ(warnings_of("site").find("P17, P18 and P19") != std::string::npos, recess > 0.3);
    EXPECT_THAT(ended.messages, HasSubstr("check marks, the worst is"));
  }
}

TEST_F(StatedError, APointBeforeTheMeshCountsUnlessAnotherSurfaceHasIt) {
  write_flat_mesh();
  shoot();
  add("check", {2, -1, 1.2});
  add("check", {4.6, 0, 1.2});
  survey();
  const Ended ended = run(flat_mesh());
  EXPECT_NEAR(item("site/middle.png")["worst_check_units"].get<double>(), 1, 0.01);
  EXPECT_THAT(ended.messages, HasSubstr("check points P18 past the edges"));

  folder.write("panel.obj",
               obj_text(std::span<const Panel>(site_panels()).subspan(1), Eigen::Vector3d::Zero()));
  ASSERT_TRUE(succeeds(flat_mesh(
      "[[surface]]\nname = 'panel'\nkind = 'mesh'\nmesh = 'panel.obj'\ntextured = false\n")));
  EXPECT_LT(item("site/middle.png")["worst_check_units"].get<double>(), 0.005);
}

TEST_F(StatedError, TheClosingSummaryRanksByTheErrorInTheWorld) {
  shoot();
  survey([](const auto&, const auto& role) { return role == "check" ? 0.01 : 0; });
  folder.write("flat.obj", obj_text(std::vector{upright({0, 0}, {4, 0})}, {0, 0.08, 0}));
  const Ended ended = run(flat_mesh("[[surface]]\ngroup = 'wall'\n"));
  EXPECT_THAT(ended.messages,
              testing::ContainsRegex("Largest errors:\n(  site[^\n]*\n){4}  wall/"));
}

TEST_F(StatedError, APixelSizeInAnotherUnitIsCaughtForEveryKind) {
  shoot();
  survey();
  write_flat_mesh();
  const std::string plane = site_control + "[[surface]]\nname = 'site'\n",
                    mosaic = plane + "mosaic = true\n";
  const std::pair<std::string, const char*> jobs[] = {
      {plane, "site/left.png"},
      {mosaic, "site"},
      {flat_mesh(), "site"},
      {flat_mesh("mosaic = false\n"), "site/left.png"},
      {mosaic + front_view, "front"}};
  for (const auto& [job, name] : jobs) {
    // It is only checked, since a run that accepted it would take minutes.
    const auto too_fine =
        run_recto({"check", folder.write("job.toml", job + "pixel_size = 0.00005")});
    EXPECT_EQ(too_fine.status, 1) << job;
    EXPECT_THAT(too_fine.messages, HasSubstr("Try pixel_size = 0.007")) << job;
    EXPECT_EQ(run(job + "pixel_size = 5").status, 1) << job;
    EXPECT_THAT(item(name).value("reason", ""), HasSubstr("Try pixel_size = 0.007")) << job;
  }
  ASSERT_TRUE(
      succeeds(mosaic + front_view + "pixel_size = 0.0007\nbounds = [1, 0, 1, 1.5, 0, 1.5]"));
  EXPECT_THAT(warnings_of("front"), testing::ContainsRegex("enlarged 1[01] times"));
}

}  // namespace
}  // namespace recto::test
