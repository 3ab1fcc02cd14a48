#include "host/detect/aruco.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <opencv2/aruco.hpp>

#include "host/base/error.hpp"
#include "host/base/stop.hpp"
#include "host/base/text.hpp"
#include "host/detect/boards/marker_codes.hpp"
#include "host/detect/detail/edges.hpp"
#include "host/detect/detail/stoppable.hpp"

namespace recto {
namespace {

// The windows of OpenCV's thresholding suit photos of up to about this size.
constexpr int first_search_side_px = 1600;
constexpr double least_marker_side_px = 12;

// In the order of OpenCV's enumeration.
std::vector<std::string> aruco_dictionary_names() {
  std::vector<std::string> names;
  for (const int bits : {4, 5, 6, 7}) {
    for (const int size : {50, 100, 250, 1000})
      names.push_back(fmt::format("{0}X{0}_{1}", bits, size));
  }
  names.insert(names.end(), {"ARUCO_ORIGINAL", "APRILTAG_16H5", "APRILTAG_25H9", "APRILTAG_36H10",
                             "APRILTAG_36H11"});
  return names;
}

cv::Ptr<cv::aruco::Dictionary> load_dictionary(std::string_view name) {
  std::string bare = folded(name);
  if (bare.starts_with("dict_")) bare.erase(0, 5);
  const std::vector<std::string> names = aruco_dictionary_names();
  const auto found = std::ranges::find(names, bare, folded);
  if (found == names.end()) {
    throw Error(fmt::format("there is no marker dictionary \"{}\"", name),
                fmt::format("The nearest is \"{}\". The dictionaries are {}.",
                            nearest_name(bare, names).value_or(names[0]),
                            list_in_words(names, "and", names.size())));
  }
  return cv::aruco::getPredefinedDictionary(int(found - names.begin()));
}

double shortest_side_px(const Quad& corners) {
  double shortest = INFINITY;
  for (int side = 0; side < 4; ++side) {
    shortest = std::min(shortest, (corners[(side + 1) % 4] - corners[side]).norm());
  }
  return shortest;
}

// OpenCV's corners are those of a thresholded contour, up to a pixel inside the true ones.
// Fitting the sides also weeds out bricks and windows that happened to decode.
std::optional<ArucoMarker> refine_marker(const GreyPyramid& photo, int id, const Quad& rough,
                                         int level, int cells) {
  const double cell_px = shortest_side_px(rough) / cells / level_step(level);
  const std::optional<FoundOutline> outline = fit_sides(
      photo, rough,
      {.level = level, .reach_px = std::clamp(0.7 * cell_px, 2.0, 5.0), .dark_inside = true});
  if (!outline) return std::nullopt;
  const Quad& corners = outline->corners;
  const Eigen::Vector2d falling = corners[2] - corners[0], rising = corners[1] - corners[3];
  const double share = turn(corners[3] - corners[0], rising) / turn(falling, rising);
  return ArucoMarker{id, corners[0] + share * falling, corners};
}

void add_markers(const GreyPyramid& photo, int level,
                 const cv::Ptr<cv::aruco::Dictionary>& dictionary,
                 std::vector<ArucoMarker>& markers) {
  const cv::Mat& grey = photo[level];
  const auto parameters = cv::aruco::DetectorParameters::create();
  parameters->minMarkerPerimeterRate = 4 * least_marker_side_px / std::max(grey.cols, grey.rows);
  // With the default, the white square around a ChArUco marker can displace the marker.
  parameters->minMarkerDistanceRate = 0.02;
  parameters->perspectiveRemovePixelPerCell = 6;
  const auto [corners, ids] =
      search_unless_stopped(grey, [dictionary, parameters](const cv::Mat& own) {
        std::pair<std::vector<std::vector<cv::Point2f>>, std::vector<int>> found;
        cv::aruco::detectMarkers(own, dictionary, found.first, found.second, parameters);
        return found;
      });
  for (std::size_t index = 0; index < ids.size(); ++index) {
    Quad rough;
    for (int at = 0; at < 4; ++at) rough[at] = to_eigen(corners[index][at]) * level_step(level);
    const auto is_same = [&](const ArucoMarker& known) {
      return (known.centre - (rough[0] + rough[2]) / 2).norm() <
             shortest_side_px(known.corners) / 2;
    };
    if (std::ranges::any_of(markers, is_same)) continue;
    if (const auto marker =
            refine_marker(photo, ids[index], rough, level, dictionary->markerSize + 2)) {
      markers.push_back(*marker);
    }
  }
}

}  // namespace

void check_aruco_dictionary(std::string_view dictionary) { load_dictionary(dictionary); }

Eigen::MatrixXf aruco_bits(std::string_view dictionary, int count) {
  const cv::Ptr<cv::aruco::Dictionary> codes = load_dictionary(dictionary);
  const int side = codes->markerSize;
  Eigen::MatrixXf all(std::min(count, codes->bytesList.rows), side * side);
  for (int id = 0; id < all.rows(); ++id) {
    const cv::Mat bits = cv::aruco::Dictionary::getBitsFromByteList(codes->bytesList.row(id), side);
    for (int at = 0; at < side * side; ++at) all(id, at) = bits.data[at];
  }
  return all;
}

std::vector<ArucoMarker> search_aruco_markers(const GreyPyramid& photo, std::string_view dictionary,
                                              std::span<const int> wanted) {
  const cv::Ptr<cv::aruco::Dictionary> codes = load_dictionary(dictionary);
  std::vector<ArucoMarker> markers;
  if (photo.is_tiny()) return markers;
  const auto is_found = [&](int id) {
    return std::ranges::count(markers, id, &ArucoMarker::id) > 0;
  };
  for (int level = photo.level_within(first_search_side_px); level >= 0; --level) {
    throw_if_stopped();
    add_markers(photo, level, codes, markers);
    if (!wanted.empty() && std::ranges::all_of(wanted, is_found)) break;
  }
  std::ranges::stable_sort(markers, {}, &ArucoMarker::id);
  return markers;
}

std::vector<ArucoMarker> find_aruco_markers(ImageView photo, std::string_view dictionary,
                                            std::span<const int> wanted) {
  std::vector<ArucoMarker> markers = search_aruco_markers(GreyPyramid(photo), dictionary, wanted);
  if (wanted.empty()) return markers;
  std::erase_if(markers, [&](const ArucoMarker& marker) {
    return std::ranges::count(wanted, marker.id) == 0;
  });
  const auto twice = std::ranges::adjacent_find(markers, {}, &ArucoMarker::id);
  if (twice != markers.end()) {
    throw Error(fmt::format("marker {} is seen twice, at ({:.0f}, {:.0f}) and at ({:.0f}, {:.0f})",
                            twice->id, twice[0].centre.x(), twice[0].centre.y(),
                            twice[1].centre.x(), twice[1].centre.y()),
                "Use each marker once, or take this one out of the points.");
  }
  return markers;
}

}  // namespace recto
