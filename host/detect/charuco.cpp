#include <fmt/core.h>

#include <algorithm>
#include <numeric>

#include "host/base/error.hpp"
#include "host/detect/aruco.hpp"
#include "host/detect/boards.hpp"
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

std::vector<BoardCorner> find_corners(const GreyPyramid& photo, const CharucoBoard& board,
                                      const std::vector<PlacedMarker>& markers) {
  // The symmetry ends at the markers' first cells, inside their black borders.
  const double reach = (1 - board.marker_share) / 2 + board.marker_share / 9;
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

}  // namespace

std::vector<BoardCorner> find_board(ImageView photo, const CharucoBoard& board) {
  if (board.columns < 2 || board.rows < 2 || !(board.marker_share > 0 && board.marker_share < 1)) {
    throw Error(
        fmt::format(
            "there is no ChArUco board of {} x {} squares with markers {:.3g} of a square wide",
            board.columns, board.rows, board.marker_share),
        "Give two or more squares each way, and markers that are smaller than the squares.");
  }
  const GreyPyramid pyramid(photo);
  std::vector<int> ids(board.columns * board.rows / 2);
  std::iota(ids.begin(), ids.end(), 0);
  const std::vector<ArucoMarker> markers = search_aruco_markers(pyramid, board.dictionary, ids);
  std::vector<BoardCorner> corners =
      find_corners(pyramid, board, place_markers(markers, board, false));
  if (board.rows % 2 != 0) return corners;
  // Before 4.6, OpenCV began a board of even rows with a white square.
  std::vector<BoardCorner> older =
      find_corners(pyramid, board, place_markers(markers, board, true));
  return older.size() > corners.size() ? older : corners;
}

}  // namespace recto
