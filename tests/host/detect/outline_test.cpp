#include "host/detect/outline.hpp"

#include <gmock/gmock.h>

#include <opencv2/imgproc.hpp>

#include "tests/host/detect/scenes.hpp"
#include "tests/support/errors.hpp"

namespace recto::test {
namespace {

const cv::Rect canvas(150, 130, 600, 440);

cv::Mat hang(const cv::Mat& picture, cv::Mat wall) {
  picture.copyTo(wall(canvas));
  return wall;
}

cv::Mat plain_wall(double grey) { return {700, 900, CV_8U, grey}; }

double outline_error_px(const cv::Mat& scene, const Shot& shot) {
  const std::array<Eigen::Vector2d, 4> truth{
      {{149.5, 129.5}, {749.5, 129.5}, {749.5, 569.5}, {149.5, 569.5}}};
  const FoundOutline outline = find_outlines(view_of(shot.of(scene))).outlines[0];
  double worst = 0;
  for (int at = 0; at < 4; ++at) {
    worst = std::max(worst, (outline.corners[at] - shot.to_photo(scene, truth[at])).norm());
  }
  return worst;
}

TEST(Outline, FindsAPageAndNotTheBoxPrintedOnIt) {
  cv::Mat page(canvas.size(), CV_8U, 230.0);
  cv::rectangle(page, {40, 40, 520, 360}, 0, 5);
  const cv::Mat scene = hang(page, plaster({900, 700}, 1) * 0.4);

  EXPECT_LT(outline_error_px(scene, {.turn_deg = 6, .slant = 0.1, .background = 51}), 0.1);
  EXPECT_LT(
      outline_error_px(scene, {.size = {3200, 2400}, .zoom = 4, .blur_px = 3, .background = 51}),
      0.3);
}

TEST(Outline, FindsAPaintingThatIsLighterThanTheWallInPlacesAndDarkerInOthers) {
  const cv::Mat scene = hang(plaster(canvas.size(), 2) * 2 - 128, plain_wall(150));

  EXPECT_LT(outline_error_px(scene, {.turn_deg = -9, .slant = 0.1, .background = 150}), 0.3);
}

TEST(Outline, RestoresABrokenCornerAndFollowsEdgesThatTheLensBends) {
  cv::Mat scene = hang({canvas.size(), CV_8U, 60.0}, plain_wall(200));
  cv::circle(scene, canvas.tl(), 45, 200, cv::FILLED);

  EXPECT_LT(outline_error_px(scene, {.zoom = 1.1, .turn_deg = 3, .k1 = -0.15, .background = 200}),
            0.3);
}

TEST(Outline, FindsThePictureInAFrameButNoneInARuledBorder) {
  cv::Mat framed = hang({canvas.size(), CV_8U, 50.0}, plain_wall(200)), page = framed.clone();
  const cv::Rect picture(190, 170, 520, 360);
  cv::Mat(plaster(picture.size(), 5) * 0.5 + 90).copyTo(framed(picture));
  cv::rectangle(page, picture, 220, 3);
  const Shot shot{.turn_deg = 3, .slant = 0.08, .background = 200};

  const NestedOutlines found = find_outlines(view_of(shot.of(framed)));

  ASSERT_EQ(found.outlines.size(), 2);
  EXPECT_LT((found.outlines[1].corners[0] - shot.to_photo(framed, {189.5, 169.5})).norm(), 0.3);
  EXPECT_EQ(found.sides_around, 0);
  EXPECT_EQ(find_outlines(view_of(shot.of(page))).outlines.size(), 1);
}

TEST(Outline, RefusesWhatIsNotAWholeRectangle) {
  cv::Mat oval = plain_wall(200);
  cv::ellipse(oval, {450, 350}, {300, 220}, 0, 0, 360, 40, cv::FILLED);
  const cv::Mat cut_off = Shot{.shift_px = {200, 0}, .background = 200}.of(
      hang({canvas.size(), CV_8U, 60.0}, plain_wall(200)));

  for (const cv::Mat& photo : {plain_wall(90), plaster({800, 600}, 3),
                               Shot().of(brickwork({900, 700}, 4, 1)), oval, cut_off}) {
    EXPECT_THAT(error_of([&] { return find_outlines(view_of(photo)); }),
                testing::HasSubstr("mark its four corners"));
  }
}

}  // namespace
}  // namespace recto::test
