#include <fmt/core.h>

#include <Eigen/Geometry>
#include <opencv2/calib3d.hpp>

#include "host/base/error.hpp"
#include "host/base/stop.hpp"
#include "host/detect/boards/lattice.hpp"
#include "host/detect/detail/stoppable.hpp"

namespace recto {
namespace {

// Inner corners in the photo, as an image of points with the board's rows and columns.
using CornerGrid = cv::Mat_<cv::Point2f>;

constexpr double chessboard_reach = 0.3;

// Its bounds, without outer lines that are mostly empty: a stray corner is no row of the board.
cv::Rect filled_part(const Lattice& lattice) {
  cv::Rect part;
  for (const auto& [node, px] : lattice.corners) part |= cv::Rect(node[0], node[1], 1, 1);
  const auto fill_of = [&](const cv::Rect& line) {
    const auto is_on = [&](const auto& one) { return line.contains({one.first[0], one.first[1]}); };
    return double(std::ranges::count_if(lattice.corners, is_on)) / line.area();
  };
  while (!part.empty()) {
    const auto [x, y, width, height] = part;
    const std::array fills{fill_of({x, y, 1, height}), fill_of({x + width - 1, y, 1, height}),
                           fill_of({x, y, width, 1}), fill_of({x, y + height - 1, width, 1})};
    const auto side = std::ranges::min_element(fills) - fills.begin();
    if (fills[side] >= 0.5) return fill_of(part) >= 0.75 ? part : cv::Rect();
    (side < 2 ? part.width : part.height) -= 1;
    part.x += side == 0, part.y += side == 2;
  }
  return {};
}

// Corners that are hidden are put where their neighbours suggest.
CornerGrid grid_of(const Lattice& lattice) {
  const cv::Rect part = filled_part(lattice);
  CornerGrid grid(part.size());
  for (int row = 0; row < grid.rows; ++row) {
    for (int column = 0; column < grid.cols; ++column) {
      const LatticeNode node{part.x + column, part.y + row};
      const Eigen::Vector2d place(node[0], node[1]);
      if (lattice.corners.contains(node)) {
        grid(row, column) = to_cv(lattice.corners.at(node));
      } else if (const auto mapping = lattice.photo_from_lattice(place, 3)) {
        grid(row, column) = to_cv((*mapping * place.homogeneous()).hnormalized());
      } else {
        return {};
      }
    }
  }
  return grid;
}

// One of that size either way round, or else one that is larger.
CornerGrid grid_by_lattice(const GreyPyramid& photo, cv::Size size, BoardEffort effort) {
  CornerGrid found;
  search_lattices(photo, chessboard_reach, effort, [&](const Lattice& lattice) {
    const CornerGrid grid = grid_of(lattice);
    if (std::min(grid.cols, grid.rows) < std::min(size.width, size.height) ||
        std::max(grid.cols, grid.rows) < std::max(size.width, size.height)) {
      return false;
    }
    const bool fits = grid.size().area() == size.area();
    if (fits || found.empty()) found = grid;
    return fits;
  });
  return found;
}

// OpenCV's search is slow and takes much memory in a large photo, so it starts small.
CornerGrid grid_by_opencv(const GreyPyramid& photo, cv::Size size) {
  for (int level = photo.level_within(1000); level >= photo.level_within(2000); --level) {
    throw_if_stopped();
    const CornerGrid grid = search_unless_stopped(photo[level], [size](const cv::Mat& grey) {
      cv::theRNG() = {};  // The search draws from it.
      cv::Mat corners, layout;
      // Allowing a larger board shows when the one asked for is only a part of what is there.
      const bool is_found = cv::findChessboardCornersSB(
          grey, size, corners, cv::CALIB_CB_NORMALIZE_IMAGE | cv::CALIB_CB_LARGER, layout);
      return is_found ? CornerGrid(corners.reshape(2, layout.rows)) : CornerGrid();
    });
    if (!grid.empty()) return CornerGrid(grid * level_step(level));
  }
  return {};
}

// The steps to the next column and the next row.
Eigen::Matrix2d axes_at(const CornerGrid& grid, int row, int column) {
  const int left = std::max(column - 1, 0), right = std::min(column + 1, grid.cols - 1);
  const int above = std::max(row - 1, 0), below = std::min(row + 1, grid.rows - 1);
  Eigen::Matrix2d axes;
  axes << to_eigen(grid(row, right) - grid(row, left)) / (right - left),
      to_eigen(grid(below, column) - grid(above, column)) / (below - above);
  return axes;
}

// Whether the squares of the same colour as the top-left one are the darker.
bool starts_black(const cv::Mat& grey, const CornerGrid& grid) {
  double balance = 0;
  for (int row = 0; row < grid.rows; ++row) {
    for (int column = 0; column < grid.cols; ++column) {
      const auto grey_at = [&](double across) {
        const Eigen::Vector2d at = to_eigen(grid(row, column)) +
                                   axes_at(grid, row, column) * Eigen::Vector2d(across, -0.3);
        return holds(grey, at) ? interpolate(grey, at) : 0;
      };
      balance += ((row + column) % 2 == 0 ? 1 : -1) * (grey_at(-0.3) - grey_at(0.3));
    }
  }
  return balance < 0;
}

// Of the unmirrored ways to number the grid, one that starts black, and of those the most upright.
CornerGrid best_numbering(const cv::Mat& grey, CornerGrid grid, cv::Size size) {
  const Eigen::Matrix2d axes = axes_at(grid, 0, 0);
  if (turn(axes.col(0), axes.col(1)) < 0) cv::flip(grid, grid, 1);
  CornerGrid best;
  double best_score = -INFINITY;
  for (int quarter = 0; quarter < 4; ++quarter) {
    CornerGrid turned;
    cv::rotate(grid, turned, cv::ROTATE_90_CLOCKWISE);
    grid = turned;
    if (grid.size() != size) continue;
    const double rightward = axes_at(grid, grid.rows / 2, grid.cols / 2).col(0).normalized().x();
    const double score = rightward + (starts_black(grey, grid) ? 4 : 0);
    if (score > best_score) {
      best_score = score;
      best = grid;
    }
  }
  return best;
}

}  // namespace

FoundBoard search_board(ImageView photo, const Chessboard& board, BoardEffort effort) {
  if (board.columns < 4 || board.rows < 4) {
    throw Error(fmt::format("a chessboard of {} x {} squares is too small to find", board.columns,
                            board.rows),
                "Use one of at least 4 squares each way.");
  }
  const GreyPyramid pyramid(photo);
  if (pyramid.is_tiny()) return {};
  const cv::Size size(board.columns - 1, board.rows - 1);
  CornerGrid found = grid_by_lattice(pyramid, size, effort);
  if (found.empty() && effort == BoardEffort::thorough) found = grid_by_opencv(pyramid, size);
  if (found.empty()) return {};
  const CornerGrid grid = best_numbering(pyramid[0], found, size);
  if (grid.empty()) {
    throw Error(fmt::format("the chessboard in view has {} x {} squares, not {} x {}",
                            found.cols + 1, found.rows + 1, board.columns, board.rows),
                "Count its squares, not its inner corners.");
  }
  std::vector<BoardCorner> corners;
  for (int row = 0; row < grid.rows; ++row) {
    for (int column = 0; column < grid.cols; ++column) {
      const auto fine = refine_crossing(pyramid, to_eigen(grid(row, column)),
                                        chessboard_reach * axes_at(grid, row, column));
      if (fine) corners.push_back({row * grid.cols + column, {column + 1, row + 1}, *fine});
    }
  }
  return {corners, false, edge_blur_px(pyramid, corners, chessboard_reach)};
}

std::vector<BoardCorner> find_board(ImageView photo, const Chessboard& board) {
  return search_board(photo, board, BoardEffort::thorough).corners;
}

}  // namespace recto
