#include "host/detect/outline.hpp"

#include <algorithm>
#include <opencv2/core.hpp>
#include <opencv2/imgproc.hpp>

#include "host/base/error.hpp"
#include "host/base/stop.hpp"
#include "host/detect/detail/edges.hpp"
#include "host/detect/detail/nesting.hpp"

namespace recto {
namespace {

constexpr int outline_search_side_px = 1000;
constexpr double least_area_share = 0.05;
constexpr double least_seen_share = 0.65;

// Ways to tell object from background, since no one way suits every object: by its edges, by its
// brightness, and by how much it differs from the photo's border.
std::vector<cv::Mat> segmentations(const cv::Mat& grey) {
  cv::Mat calm;
  cv::medianBlur(grey, calm, 5);
  std::vector<cv::Mat> masks;
  for (const double threshold : {20, 50, 120}) {
    cv::Mat edges;
    cv::Canny(calm, edges, threshold / 2, threshold);
    cv::morphologyEx(edges, masks.emplace_back(), cv::MORPH_CLOSE, cv::Mat());
  }
  cv::Mat border(grey.size(), CV_8U, 255), difference;
  border(cv::Rect(3, 3, grey.cols - 6, grey.rows - 6)) = 0;
  cv::absdiff(calm, cv::mean(calm, border), difference);
  for (const double threshold : {10, 20, 40, 80}) masks.push_back(difference > threshold);
  cv::normalize(calm, calm, 0, 255, cv::NORM_MINMAX);
  for (int threshold = 32; threshold < 256; threshold += 32) masks.push_back(calm > threshold);
  return masks;
}

// The crossings of the four longest sides of a simplified hull, which restores cut corners.
std::optional<Quad> four_sides_of(const std::vector<cv::Point>& simple) {
  if (simple.size() < 4 || simple.size() > 8) return std::nullopt;
  struct Side {
    Eigen::Vector2d start, run;
  };
  std::vector<Side> sides;
  for (std::size_t at = 0; at < simple.size(); ++at) {
    sides.push_back(
        {to_eigen(simple[at]), to_eigen(simple[(at + 1) % simple.size()] - simple[at])});
  }
  while (sides.size() > 4) {
    sides.erase(
        std::ranges::min_element(sides, {}, [](const Side& side) { return side.run.norm(); }));
  }
  Quad quad;
  for (int at = 0; at < 4; ++at) {
    const Side &before = sides[(at + 3) % 4], &after = sides[at];
    // No usable view shows a right angle as under 30 or over 150 degrees.
    if (turn(before.run.normalized(), after.run.normalized()) < 0.5) return std::nullopt;
    quad[at] = before.start + before.run * turn(after.start - before.start, after.run) /
                                  turn(before.run, after.run);
  }
  return quad;
}

double quad_area(const Quad& quad) { return turn(quad[2] - quad[0], quad[3] - quad[1]) / 2; }

// In the pixels of the level that is searched.
struct RoughShapes {
  std::vector<Quad> quads;                      // Largest first.
  std::vector<std::vector<cv::Point>> cut_off;  // The hulls of those that touch the border.
};

RoughShapes rough_shapes(const cv::Mat& grey) {
  const cv::Rect interior(1, 1, grey.cols - 2, grey.rows - 2);
  const double least_area = least_area_share * grey.total();
  RoughShapes shapes;
  for (const cv::Mat& mask : segmentations(grey)) {
    std::vector<std::vector<cv::Point>> contours;
    cv::findContours(mask, contours, cv::RETR_LIST, cv::CHAIN_APPROX_SIMPLE);
    for (const std::vector<cv::Point>& contour : contours) {
      const cv::Rect box = cv::boundingRect(contour);
      if (box.area() < least_area) continue;
      std::vector<cv::Point> hull, simple;
      cv::convexHull(contour, hull);
      cv::approxPolyDP(hull, simple, 0.006 * cv::arcLength(hull, true), true);
      if ((box & interior) != box) {
        shapes.cut_off.push_back(std::move(simple));
      } else if (const auto quad = four_sides_of(simple); quad && quad_area(*quad) >= least_area) {
        shapes.quads.push_back(*quad);
      }
    }
  }
  std::ranges::stable_sort(shapes.quads, std::greater(), quad_area);
  return shapes;
}

std::optional<FoundOutline> refined(const GreyPyramid& pyramid, int level, Quad rough) {
  throw_if_stopped();
  for (Eigen::Vector2d& corner : rough) corner *= level_step(level);
  // A short reach first, so that a stronger edge just inside does not win. A bent side needs more.
  for (const double reach_px : {4, 12}) {
    std::optional<FoundOutline> outline =
        fit_sides(pyramid, rough, {.level = level, .reach_px = reach_px, .may_bend = true});
    if (!outline || outline->seen_share < least_seen_share) continue;
    Quad& corners = outline->corners;
    int first = 0;
    const auto rightward = [&](int at) {
      return (corners[(at + 1) % 4] - corners[at]).normalized().x();
    };
    for (int at = 1; at < 4; ++at) first = rightward(at) > rightward(first) ? at : first;
    std::rotate(corners.begin(), corners.begin() + first, corners.end());
    return outline;
  }
  return std::nullopt;
}

}  // namespace

NestedOutlines find_outlines(ImageView photo) {
  const GreyPyramid pyramid(photo);
  const int level = pyramid.level_within(outline_search_side_px);
  const RoughShapes shapes = pyramid.is_tiny() ? RoughShapes() : rough_shapes(pyramid[level]);
  const auto plane_of = [&](Quad corners) {
    for (Eigen::Vector2d& corner : corners) corner /= level_step(level);
    return OutlinePlane(corners);
  };
  NestedOutlines found;
  std::vector<FoundOutline>& outlines = found.outlines;
  for (const Quad& rough : shapes.quads) {
    const bool is_inner = !outlines.empty();
    if (is_inner &&
        (!plane_of(outlines.back().corners).frames(rough) || is_ruled_line(pyramid[level], rough)))
      continue;
    const std::optional<FoundOutline> outline = refined(pyramid, level, rough);
    if (outline && (!is_inner || OutlinePlane(outlines.back().corners).frames(outline->corners)))
      outlines.push_back(*outline);
  }
  if (outlines.empty()) {
    throw Error("no outline with four clear sides was found",
                "Photograph the whole object against a plain background that is lighter or darker "
                "than it, or mark its four corners.");
  }
  const OutlinePlane plane = plane_of(outlines[0].corners);
  for (const std::vector<cv::Point>& hull : shapes.cut_off)
    found.sides_around =
        std::max(found.sides_around, plane.sides_beside(hull, pyramid[level].size()));
  return found;
}

}  // namespace recto
