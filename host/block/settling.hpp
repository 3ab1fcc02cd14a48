// The joint adjustment of photos, lenses, ties and control, repeated until no blunder is left.
#pragma once

#include <Eigen/Core>
#include <vector>

#include "host/block/quality.hpp"

namespace recto {

struct BlockBlunder {
  enum class Kind {
    mark,         // In `photo`.
    coordinates,  // Of a control point. Its marks go on as a tie.
    rays,         // The marks of a tie do not meet, and nothing tells which is wrong.
  };
  Kind kind = Kind::mark;
  int mark = 0, photo = -1;
  std::vector<int> rivals;  // Other control points that would explain it nearly as well.
};

struct Settlement {
  std::vector<BlockBlunder> blunders;  // All are left out.
  std::vector<int> weak_photos;        // That what they see does not hold. They are not oriented.
  // By which the sigmas were multiplied, where the residuals showed them to be wrong.
  double mark_factor = 1, control_factor = 1;
  NetworkQuality quality;
};

// Marks get a smaller sigma than they have only if `is_mark_sigma_open`.
[[nodiscard]] Settlement settle(Network& network, bool is_mark_sigma_open);

// For cameras that are held: only gross errors are found, and the quality has no sigmas.
[[nodiscard]] Settlement judge_marks(Network& network);

}  // namespace recto
