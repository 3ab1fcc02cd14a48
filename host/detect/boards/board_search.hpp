// Boards as a calibration seeks them: from either side, and in the many frames of a video.
#pragma once

#include <vector>

#include "host/detect/boards.hpp"

namespace recto {

struct FoundBoard {
  std::vector<BoardCorner> corners;
  // It is the back of a ChArUco board that is printed on both sides, corner behind corner.
  bool is_mirrored = false;
  double blur_px = 0;  // The width of its edges, in the direction that is more blurred.
};

// The second adds OpenCV's searches, which take ten times as long, where the first falls short.
enum class BoardEffort { quick, thorough };

// As find_board().
[[nodiscard]] FoundBoard search_board(ImageView photo, const Chessboard& board, BoardEffort effort);
[[nodiscard]] FoundBoard search_board(ImageView photo, const CharucoBoard& board,
                                      BoardEffort effort);

}  // namespace recto
