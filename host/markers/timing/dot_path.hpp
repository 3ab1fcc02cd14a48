// One dot's way through the neighbouring images of its camera, and where it was between them.
//
// A path depends on those images alone, so a take can be cut anywhere.
#pragma once

#include <array>
#include <span>

#include "host/markers/misfit/footage.hpp"

namespace recto {

inline constexpr int path_reach = 3, path_length = 2 * path_reach + 1;

// The order of the dots of an image.
[[nodiscard]] bool precedes(const MarkedDot& one, const MarkedDot& other);

// The images of consecutive ticks, around that of the dot.
using DotWindow = std::array<std::span<const MarkedDot>, path_length>;

struct DotPath {
  std::array<const MarkedDot*, path_length> dots{};  // Null where it is hidden, or leaps aside.

  const MarkedDot*& at(int tick) { return dots[path_reach + tick]; }
  const MarkedDot* at(int tick) const { return dots[path_reach + tick]; }
};

// The smoothest path through the dots of the same marker. It holds only `dot` if there is none.
[[nodiscard]] DotPath follow_dot(const DotWindow& window, const MarkedDot& dot, double noise_px);

struct DotBetween {
  double x_px = 0, y_px = 0;
  std::array<double, path_length> weights{};  // Of the path's dots.
  double squared_error_px = 0;                // Of a coordinate, besides noise.
  double speed_px = 0;
};

// Lagrange's polynomial through up to six dots, at most half a tick from the middle one. Where that
// would raise the noise, as at the end of a run, it has only the terms that stand out from it.
[[nodiscard]] DotBetween dot_between(const DotPath& path, double part, double noise_px);

}  // namespace recto
