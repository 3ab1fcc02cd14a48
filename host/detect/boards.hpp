// Finding the inner corners of chessboards and ChArUco boards.
//
// Board: in squares from its outer top-left corner as printed, x to the right and y down.
// Photo: the centre of the top-left pixel is (0, 0).
#pragma once

#include <Eigen/Core>
#include <string>
#include <vector>

#include "kernels/shared/pixels.hpp"

namespace recto {

struct BoardCorner {
  int id = 0;  // Row by row from 0, as OpenCV counts.
  Eigen::Vector2d on_board;
  Eigen::Vector2d in_photo;
};

struct Chessboard {
  int columns = 0, rows = 0;  // Of squares, not of corners.
};

struct CharucoBoard {
  int columns = 0, rows = 0;
  double marker_share = 0.75;  // A marker's side over a square's.
  std::string dictionary;
};

// The corners in order of id, less any that are smudged or hidden; none unless half of every outer
// row and column is in view. A board with more squares is an Error. The top-left square is a black
// one. Where that does not tell the board's ends apart, because its columns and rows are both odd
// or both even, it is taken as lying the most nearly upright way in the photo.
[[nodiscard]] std::vector<BoardCorner> find_board(ImageView photo, const Chessboard& board);

// The corners in view, in order of id. Boards printed by OpenCV before 4.6 are recognised too, and
// so are those that are white on black. A mirror image is not.
[[nodiscard]] std::vector<BoardCorner> find_board(ImageView photo, const CharucoBoard& board);

}  // namespace recto
