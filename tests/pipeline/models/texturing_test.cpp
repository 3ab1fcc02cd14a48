// Many photos on one surface.
#include <fmt/core.h>

#include "host/base/file.hpp"
#include "host/io/image/image_writer.hpp"
#include "host/radiometry/gains.hpp"
#include "tests/pipeline/models/panel_site.hpp"

namespace recto::test {
namespace {

using testing::HasSubstr;

const std::string two_planes = site_control + wall_mosaic + panel_plane;

Scenery with_a_visitor() {
  std::vector<Panel> panels = site_panels();
  panels.push_back({{{3.1, -0.3, 0.6}, {3.5, -0.3, 0.6}, {3.5, -0.3, 1.8}, {3.1, -0.3, 1.8}},
                    [](double, double) { return Rgb(150, 40, 40); }});
  return scenery_of(panels);
}

// These print the figures of docs/models.md.
TEST_F(PanelSite, TheWallIsWholeEvenSharpAndFreeOfThePanel) {
  const std::string known = "[photos]\ncameras = 'cameras.json'\n", mesh = site_mesh + wall_view;
  for (const auto& [name, job] : {std::pair("planes, marks", two_planes),
                                  {"planes, known cameras", known + two_planes},
                                  {"mesh, marks", site_control + mesh},
                                  {"mesh, known cameras", known + mesh}}) {
    ASSERT_TRUE(succeeds(job));
    const WallFigures wall(placed("wall"));
    fmt::print("{}: {:.3f}% red, {:.3f}% empty, even to {:.1f}%, detail {:.3f}\n", name,
               100 * wall.red_share, 100 * wall.empty_share, 100 * wall.unevenness, wall.detail);
    EXPECT_LT(wall.red_share, 0.001) << name;
    EXPECT_LT(wall.empty_share, 0.002) << name;
    EXPECT_LT(wall.unevenness, 0.06) << name;
    EXPECT_GT(wall.detail, 0.85) << name;
  }
}

TEST_F(PanelSite, WhatNoPhotoShowsIsTransparentAndCounted) {
  ASSERT_TRUE(succeeds(two_planes + "[texture]\nphotos = 'middle.png'"));
  const Placed wall = placed("wall");
  EXPECT_FALSE(wall.shows({2, 0, 1.25}));
  const double shadow_share = 0.6 * 1.1 * std::pow(5.8 / 4.8, 2) / 10;
  EXPECT_NEAR(WallFigures(wall).empty_share, shadow_share, 0.005);
  EXPECT_NEAR(item("wall")["coverage"], 1 - shadow_share, 0.005);
  EXPECT_NEAR(item("wall")["resolution_units"]["median"], 5.8 / 800, 1e-4);
}

TEST_F(PanelSite, UnequalisedEachTexelIsThePhotoThatTheMapNames) {
  ASSERT_TRUE(succeeds(two_planes + "[texture]\nequalise = 'off'"));
  const Placed wall = placed("wall");
  const Picture map = picture_in(out("wall.maps/source.tif"));
  const Json sources = item("wall")["sources"];
  std::map<std::string, Eigen::Vector2d> sums;
  for (const Json& source : sources) sums[source["map_colour"]].setZero();
  for (int y = 5; y < map.height() - 5; y += 3) {
    for (int x = 5; x < map.width() - 5; x += 3) {
      const Eigen::Vector3d point = wall.point_at(x, y);
      sums.at(
          fmt::format("#{:02x}{:02x}{:02x}", map.at(x, y, 0), map.at(x, y, 1), map.at(x, y, 2))) +=
          Eigen::Vector2d(wall.colour(x, y)[1], wall_colour(point.x(), point.z())[1]);
    }
  }
  for (int photo = 0; photo < 3; ++photo) {
    const Eigen::Vector2d& sum = sums[sources[photo]["map_colour"]];
    EXPECT_NEAR(sum[0] / sum[1], site_shots[photo].exposure, 0.01);
  }
  EXPECT_GT(item("wall")["seams"]["brightness_step"]["median"], 0.2);
}

TEST_F(PanelSite, AReferenceSetsTheBrightness) {
  ASSERT_TRUE(succeeds(two_planes + "[texture]\nreference = 'right.png'"));
  EXPECT_NEAR(WallFigures(placed("wall")).brightness, 1.3, 0.02);
  EXPECT_LT(item("wall")["seams"]["brightness_step"]["p95"], 0.02);

  // A finished texture of an earlier job, for the whole of this one.
  std::filesystem::copy(out("wall.tif"), folder / "bright.tif");
  ASSERT_TRUE(succeeds(two_planes + "[texture]\nreference = 'bright.tif'"));
  EXPECT_NEAR(WallFigures(placed("wall")).brightness, 1.3, 0.02);

  ASSERT_TRUE(succeeds(two_planes + "[texture]\nequalise = 'histogram'\nreference = 'left.png'"));
  const WallFigures matched(placed("wall"));
  EXPECT_NEAR(matched.brightness, 0.7, 0.02);
  EXPECT_LT(matched.unevenness, 0.06);
}

// A matrix of all pairs would take 3 GB.
TEST(Gains, UndoTheExposuresOfTwentyThousandPhotos) {
  constexpr int side = 142, photos = side * side;
  const auto exposure = [](int photo) { return std::exp(0.3F * std::sin(float(photo))); };
  std::vector<Site> sites;
  for (int first = 0; first + side + 1 < photos; ++first) {
    Site site;
    for (const int photo : {first, first + 1, first + side, first + side + 1}) {
      site.add({photo, 1, Eigen::Array3f::Constant(0.4F * exposure(photo)), {1, 1, 1}, true});
    }
    sites.push_back(site);
  }
  const std::vector<Eigen::Array3f> gains = solve_gains(sites, photos);
  // The pull towards 1 is 0.01 against as little as 3 ties, on a logarithm of up to 0.3.
  for (int photo = 0; photo < photos; ++photo)
    ASSERT_NEAR(gains[photo][1] * exposure(photo), 1, 0.003) << photo;
}

TEST_F(PanelSite, AVisitorInOnePhotoIsOutvotedOrMasked) {
  write_photo("photos/middle.png", site_shots[1], with_a_visitor());
  ASSERT_TRUE(succeeds(two_planes));
  EXPECT_LT(WallFigures(placed("wall")).red_share, 1e-4);
  EXPECT_GT(item("wall")["sources"][1]["outvoted_share"], 0.05);

  const std::string alone = two_planes + "[texture]\nphotos = 'middle.png'\n";
  ASSERT_TRUE(succeeds(alone));
  EXPECT_GT(WallFigures(placed("wall")).red_share, 0.05);
  const Picture mask(360, 240, {1, 1},
                     [](int x, int, int) { return x > 255 && x < 295 ? 0 : 255; });
  create_folder(folder / "masks");
  write_image(folder / "masks/middle.png", mask.view(), {ImageFormat::png});
  for (const char* key :
       {"masks = 'masks'",
        "mask = [{ photo = 'middle.png', pixels = [512, -9, 590, -9, 590, 400, 512, 400] }]"}) {
    ASSERT_TRUE(succeeds(alone + key));
    EXPECT_LT(WallFigures(placed("wall")).red_share, 0.001);
    EXPECT_FALSE(placed("wall").shows({3.4, 0, 1.2}));
    EXPECT_TRUE(placed("wall").shows({3.8, 0, 1.2}));
  }
}

TEST_F(PanelSite, TheSeamsMeasureAMisplacedPhoto) {
  Json cameras = Json::parse(read_file(folder / "cameras.json"));
  cameras["left.png"] =
      true_camera(site_shots[0], Eigen::Isometry3d(Eigen::Translation3d(0, 0, 0.03)));
  folder.write("cameras.json", to_text(cameras));
  ASSERT_TRUE(succeeds("[photos]\ncameras = 'cameras.json'\n" + site_mesh + wall_view +
                       "[texture]\nphotos = ['left.png', 'right.png']"));
  EXPECT_NEAR(item("wall")["seams"]["misregistration_units"]["median"], 0.03, 0.003);
}

TEST_F(PanelSite, ThreadsAndMemoryChangeNoByteAndASecondRunSkips) {
  const std::string job = site_control + site_mesh + wall_view + "[[scene]]\nname = 'all'\n";
  ASSERT_TRUE(succeeds(job));
#ifdef __SANITIZE_ADDRESS__
  const char* memory = "1GB";  // AddressSanitizer's own counts too.
#else
  const char* memory = "150MB";
#endif
  const Ended tight =
      run(job, {"--threads", "1", "--memory", memory, "--output", folder / "tight"});
  ASSERT_EQ(tight.status, 0) << tight.messages;
  for (const char* file : {"site.tif", "wall.tif", "all.glb"}) {
    EXPECT_TRUE(read_file(out(file)) == read_file(folder / "tight" / file)) << file;
  }
  std::filesystem::remove(out("wall.tif"));
  ASSERT_TRUE(succeeds(job));
  for (const Json& one : items()) {
    EXPECT_EQ(one["status"], one["name"] == "wall" ? "done" : "skipped") << one["name"];
  }
}

}  // namespace
}  // namespace recto::test
