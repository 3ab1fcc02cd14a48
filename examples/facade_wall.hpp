// The generated facade: a brick wall with a gable, a lower wing, windows and survey targets.
//
// Positions are metres along the wall and above the ground.
#pragma once

#include <array>

#include "examples/painting.hpp"

namespace recto {

struct WallPoint {
  const char* id;
  double along, height;
};

// Concave where the wing meets the house.
inline constexpr std::array<WallPoint, 7> facade_outline{{{"P1", 0, 0},
                                                          {"P2", 9, 0},
                                                          {"P3", 9, 3},
                                                          {"P4", 6, 3},
                                                          {"P5", 6, 4.5},
                                                          {"P6", 3, 6.3},
                                                          {"P7", 0, 4.5}}};

// Each is painted as a black and white cross.
inline constexpr std::array<WallPoint, 18> facade_targets{{{"T01", 0.3, 0.35},
                                                           {"T02", 2.1, 0.4},
                                                           {"T03", 4.0, 0.35},
                                                           {"T04", 6.3, 0.4},
                                                           {"T05", 8.7, 0.35},
                                                           {"T06", 0.35, 2.6},
                                                           {"T07", 2.05, 1.7},
                                                           {"T08", 3.0, 2.7},
                                                           {"T09", 3.95, 1.6},
                                                           {"T10", 6.1, 2.55},
                                                           {"T11", 8.65, 2.65},
                                                           {"T12", 7.5, 0.5},
                                                           {"T13", 0.3, 4.3},
                                                           {"T14", 2.2, 4.7},
                                                           {"T15", 3.0, 3.7},
                                                           {"T16", 5.7, 4.3},
                                                           {"T17", 3.0, 5.85},
                                                           {"T18", 4.1, 4.9}}};

// The wall's colour, or the sky's or the ground's beside it.
[[nodiscard]] Rgb facade_colour(double along, double height);

}  // namespace recto
