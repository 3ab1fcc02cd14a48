// Reading places, lengths and areas off the images of a run, against the site's true shape.
#include <fmt/core.h>

#include "host/base/error.hpp"
#include "host/io/scene/dxf_writer.hpp"
#include "tests/pipeline/models/panel_site.hpp"

namespace recto::test {
namespace {

// Of an upright rectangle.
PixelLine outline_in(const FinishedImage& image, double y, const Eigen::Vector2d& from,
                     const Eigen::Vector2d& to) {
  return {image.pixel_of({from.x(), y, from.y()}), image.pixel_of({to.x(), y, from.y()}),
          image.pixel_of({to.x(), y, to.y()}), image.pixel_of({from.x(), y, to.y()})};
}

Extent wall_area_in(const FinishedImage& image, const Eigen::Vector2d& from,
                    const Eigen::Vector2d& to) {
  return image.measure_area(std::array{outline_in(image, 0, from, to)});
}

TEST_F(PanelSite, AViewKnowsItsDepthsAndTheStepsThatAnAreaCrosses) {
  ASSERT_TRUE(succeeds(
      site_control + site_mesh +
      "[[view]]\nname = 'a'\ndirection = [0, 1, 0]\n"
      "[[view]]\nname = 'slant'\ndirection = [0.75, 1, 0]\nbounds = [-1, 0, 0, 4, 0, 2.5]"));
  const FinishedImage front = finished("a"), slant = finished("slant");
  const Eigen::Vector3d on_panel(2, -1, 1.2), behind_it(2, 0, 1.2);
  EXPECT_LT((front.spot_at(front.pixel_of(behind_it)).position - on_panel).norm(), 1e-3);
  EXPECT_TRUE(front.shows(on_panel));
  EXPECT_FALSE(front.shows(behind_it));
  EXPECT_TRUE(slant.shows(behind_it));

  const Extent across = wall_area_in(front, {1, 1}, {2, 1.5});
  EXPECT_NEAR(across.area.value(), 0.5, 1e-9);
  EXPECT_NEAR(across.step, 1, 0.01);
  EXPECT_EQ(across.area_in_space, std::nullopt);
  const Extent line = front.measure_line({front.pixel_of({1, 0, 1.2}), front.pixel_of(on_panel)});
  EXPECT_NEAR(line.length, 1, 1e-9);
  EXPECT_NEAR(line.length_in_space.value(), std::sqrt(2), 1e-3);
  EXPECT_NEAR(line.step, 1, 0.01);

  // The wall is seen at a cosine of 0.8.
  const Extent sloping = wall_area_in(slant, {0.2, 1}, {1.2, 2});
  EXPECT_NEAR(sloping.area.value(), 0.8, 1e-9);
  EXPECT_NEAR(sloping.area_in_space.value(), 1, 0.002);
  EXPECT_EQ(sloping.step, 0);
  const Extent beyond = wall_area_in(slant, {-0.25, 1}, {0.75, 2});
  EXPECT_NEAR(beyond.empty_share, 0.25, 0.02);
  EXPECT_EQ(beyond.area_in_space, std::nullopt);
  EXPECT_EQ(slant.spot_at(slant.pixel_of({-0.5, 0, 1})).basis, Spot::Basis::empty);

  const PixelLine outline = outline_in(front, 0, {0.2, 0.2}, {1.2, 2.2});
  const auto area_without = [&](const Eigen::Vector2d& from, const Eigen::Vector2d& to) {
    return front.measure_area(std::array{outline, outline_in(front, 0, from, to)}).area;
  };
  EXPECT_NEAR(area_without({0.5, 1}, {1, 2}).value(), 1.5, 1e-9);
  EXPECT_EQ(area_without({1, 1}, {1.5, 2}), std::nullopt);
  EXPECT_EQ(area_without({3, 1}, {3.5, 2}), std::nullopt);
  EXPECT_EQ(
      front.measure_area(std::array{PixelLine{outline[0], outline[1], outline[3], outline[2]}})
          .area,
      std::nullopt);
  EXPECT_THAT([&] { return finished("site"); },
              testing::ThrowsMessage<Error>(testing::HasSubstr("[[view]]")));
}

TEST_F(PanelSite, BlankPartsAreKnownInEveryFormat) {
  for (const std::string format : {"tiff", "png", "jpeg"}) {
    ASSERT_TRUE(
        succeeds(fmt::format("{}[image]\nformat = '{}'\n[[surface]]\ngroup = 'wall'\npixel_size = "
                             "0.005\nperimeter = ['A', 'B', 'C']\n",
                             site_control, format)));
    const FinishedImage image = finished("wall/middle");
    EXPECT_EQ(image.spot_at(image.pixel_of({0.5, 0, 1})).basis, Spot::Basis::empty) << format;
    EXPECT_EQ(image.spot_at(image.pixel_of({3.5, 0, 1})).basis, Spot::Basis::measured) << format;
    EXPECT_NEAR(wall_area_in(image, {0, 0}, {4, 2.5}).empty_share, 0.5, 0.04) << format;
    EXPECT_EQ(wall_area_in(image, {3, 0.2}, {3.8, 1.5}).empty_share, 0) << format;
    EXPECT_EQ(image.spot_at({-3, 10}).basis, Spot::Basis::empty);
  }
}

TEST_F(PanelSite, LinesAreHiddenJustWhereAViewsOverlayHidesThem) {
  const DxfLayer drawn[] = {
      {"lines", {{{-900, 0, 1.205}, {900, 0, 1.205}}, {{0.5, -2, 0.3}, {3.5, 1, 2.3}}}}};
  folder.write("lines.dxf", dxf_of_lines(drawn, "m"));
  ASSERT_TRUE(
      succeeds(site_control + site_mesh +
               "[[view]]\nname = 'a'\ndirection = [0.3, 1, -0.1]\ndepth = [-1.3, 9]\n"
               "[view.overlay]\nlines = 'lines.dxf'\ncolour = [0, 0, 255]\nscale_bar = false"));
  const Placed view = placed("a");
  Eigen::ArrayXXi is_near =
      Eigen::ArrayXXi::Zero(view.picture.width() + 6, view.picture.height() + 6);
  const auto is_blue = [&](int x, int y) {
    return view.colour(x, y)[2] > view.colour(x, y)[0] + 100;
  };
  int points = 0, undrawn = 0, missed = 0;
  for (const PixelLine& part : finished("a").visible_parts(drawn[0].lines)) {
    for (std::size_t i = 1; i < part.size(); ++i) {
      const int steps = 1 + int((part[i] - part[i - 1]).norm());
      for (int step = 0; step < steps; ++step, ++points) {
        const Eigen::Vector2i px = (part[i - 1] + (part[i] - part[i - 1]) * (step + 0.5) / steps)
                                       .array()
                                       .round()
                                       .cast<int>();
        undrawn += is_blue(px.x(), px.y()) ? 0 : 1;
        is_near.block<7, 7>(px.x(), px.y()) = 1;
      }
    }
  }
  for (int y = 0; y < view.picture.height(); ++y) {
    for (int x = 0; x < view.picture.width(); ++x)
      missed += is_blue(x, y) && is_near(x + 3, y + 3) == 0 ? 1 : 0;
  }
  EXPECT_GT(points, 400);
  EXPECT_LE(undrawn, 2);
  EXPECT_LE(missed, 2);
}

}  // namespace
}  // namespace recto::test
