#include <fmt/core.h>

#include <algorithm>
#include <numeric>

#include "host/base/error.hpp"
#include "host/detect/aruco.hpp"
#include "host/detect/boards/marker_reading.hpp"
#include "host/detect/detail/edges.hpp"
#include "host/detect/detail/saddle.hpp"
#include "host/geometry/homography.hpp"

namespace recto {
namespace {

struct PlacedMarker {
  Eigen::Vector2d on_board;  // Its centre.
  Quad corners;
};

// Markers fill the white squares row by row.
std::vector<PlacedMarker> place_markers(const std::vector<ArucoMarker>& markers,
                                        const CharucoBoard& board, bool starts_white) {
  std::vector<PlacedMarker> placed;
  for (int square = 0, id = 0; square < board.columns * board.rows; ++square) {
    const int column = square % board.columns, row = square / board.columns;
    if (((column + row) % 2 == 0) != starts_white) continue;
    if (std::ranges::count(markers, id, &ArucoMarker::id) == 1) {
      const auto seen = std::ranges::find(markers, id, &ArucoMarker::id);
      placed.push_back({{column + 0.5, row + 0.5}, seen->corners});
    }
    ++id;
  }
  return placed;
}

// The board near a corner, from two or more markers that agree. A lens bends too much for one
// homography of the whole board.
std::optional<PhotoPoint> predict_corner(const std::vector<PlacedMarker>& markers,
                                         double marker_share, const Eigen::Vector2d& on_board,
                                         double radius) {
  const Quad directions{{{-1, -1}, {1, -1}, {1, 1}, {-1, 1}}};
  std::vector<PlaneMatch> matches;
  for (const PlacedMarker& marker : markers) {
    if ((marker.on_board - on_board).norm() > radius) continue;
    for (int at = 0; at < 4; ++at) {
      matches.push_back({marker.on_board + directions[at] * marker_share / 2, marker.corners[at]});
    }
  }
  if (matches.size() < 8) return std::nullopt;
  const std::optional<HomographyFit> fit = fit_homography(matches);
  if (!fit) return std::nullopt;
  PhotoPoint corner = fit->view.camera.project(on_board);
  if (fit->rms_px() > 0.08 * corner.px_by_plane.colwise().norm().maxCoeff()) return std::nullopt;
  return corner;
}

// The symmetry ends at the markers' first cells, inside their black borders.
double reach_of(const CharucoBoard& board) {
  return (1 - board.marker_share) / 2 + board.marker_share / 9;
}

std::vector<BoardCorner> find_corners(const GreyPyramid& photo, const CharucoBoard& board,
                                      const std::vector<PlacedMarker>& markers) {
  const double reach = reach_of(board);
  std::vector<BoardCorner> corners;
  for (int id = 0; id < (board.columns - 1) * (board.rows - 1); ++id) {
    const int column = id % (board.columns - 1), row = id / (board.columns - 1);
    const Eigen::Vector2d on_board(column + 1, row + 1);
    // The two markers that touch the corner, or else those of the next ring too.
    std::optional<PhotoPoint> rough = predict_corner(markers, board.marker_share, on_board, 1);
    if (!rough) rough = predict_corner(markers, board.marker_share, on_board, 2);
    if (!rough) continue;
    if (const auto fine = refine_saddle(photo, rough->px, rough->px_by_plane * reach)) {
      corners.push_back({id, on_board, *fine});
    }
  }
  return corners;
}

// Markers that OpenCV reads also give corners that no lattice reaches, as beyond an arm.
std::vector<BoardCorner> corners_by_markers(const GreyPyramid& photo, const CharucoBoard& board) {
  std::vector<int> ids(board.columns * board.rows / 2);
  std::iota(ids.begin(), ids.end(), 0);
  const std::vector<ArucoMarker> markers = search_aruco_markers(photo, board.dictionary, ids);
  std::vector<BoardCorner> corners =
      find_corners(photo, board, place_markers(markers, board, false));
  if (board.rows % 2 != 0) return corners;
  // Before 4.6, OpenCV began a board of even rows with a white square.
  std::vector<BoardCorner> older = find_corners(photo, board, place_markers(markers, board, true));
  return older.size() > corners.size() ? older : corners;
}

std::vector<BoardCorner> corners_in_negative(const GreyPyramid& photo, const CharucoBoard& board) {
  const cv::Mat negative = 255 - photo[0];
  const ImageView view{negative.data, negative.cols, negative.rows, long(negative.step), {1, 1}};
  return corners_by_markers(GreyPyramid(view), board);
}

void add_missing_corners(const GreyPyramid& photo, const CharucoBoard& board,
                         NumberedLattice& found) {
  const bool is_unseen = found.corners.empty();
  std::vector<BoardCorner> more;
  if (!found.is_inverted) more = corners_by_markers(photo, board);
  if (found.is_inverted || (is_unseen && more.empty())) more = corners_in_negative(photo, board);
  for (const BoardCorner& corner : more) {
    const auto known = std::ranges::find(found.corners, corner.id, &BoardCorner::id);
    // Then they are of two boards.
    if (known != found.corners.end() && (known->in_photo - corner.in_photo).norm() > 3) return;
  }
  std::erase_if(more, [&](const BoardCorner& corner) {
    return std::ranges::count(found.corners, corner.id, &BoardCorner::id) > 0;
  });
  found.corners.insert(found.corners.end(), more.begin(), more.end());
  std::ranges::sort(found.corners, {}, &BoardCorner::id);
}

FoundBoard search_charuco(ImageView photo, const CharucoBoard& board, BoardEffort effort,
                          bool has_back) {
  if (board.columns < 2 || board.rows < 2 || !(board.marker_share > 0 && board.marker_share < 1)) {
    throw Error(
        fmt::format(
            "there is no ChArUco board of {} x {} squares with markers {:.3g} of a square wide",
            board.columns, board.rows, board.marker_share),
        "Give two or more squares each way, and markers that are smaller than the squares.");
  }
  const GreyPyramid pyramid(photo);
  const std::size_t whole = std::size_t(board.columns - 1) * (board.rows - 1);
  NumberedLattice found;
  search_lattices(pyramid, reach_of(board), effort, [&](const Lattice& lattice) {
    if (lattice.corners.size() <= found.corners.size()) return false;
    NumberedLattice numbered = number_by_markers(pyramid, lattice, board);
    if (lattice.corners.size() >= whole && numbered.corners.size() < whole) {
      const CharucoBoard turned{board.rows, board.columns, board.marker_share, board.dictionary};
      if (number_by_markers(pyramid, lattice, turned).corners.size() == whole) {
        throw Error(fmt::format("the board in view has {0} x {1} squares, not {1} x {0}",
                                board.rows, board.columns),
                    "Exchange the two numbers: the markers' ids count along the first.");
      }
    }
    if (numbered.corners.size() > found.corners.size() && (has_back || !numbered.is_mirrored)) {
      found = std::move(numbered);
    }
    return 2 * found.corners.size() >= whole;
  });
  if (effort == BoardEffort::thorough && !found.is_mirrored && found.corners.size() < whole) {
    add_missing_corners(pyramid, board, found);
  }
  return {found.corners, found.is_mirrored, edge_blur_px(pyramid, found.corners, reach_of(board))};
}

}  // namespace

FoundBoard search_board(ImageView photo, const CharucoBoard& board, BoardEffort effort) {
  return search_charuco(photo, board, effort, true);
}

std::vector<BoardCorner> find_board(ImageView photo, const CharucoBoard& board) {
  return search_charuco(photo, board, BoardEffort::thorough, false).corners;
}

}  // namespace recto
