// What a calibration starts from: a rigid target, and the dots at which cameras saw its markers.
//
// Pixels are distorted, as recorded. The centre of the top-left one is (0, 0).
#pragma once

#include <Eigen/Core>
#include <array>
#include <cstdint>
#include <span>
#include <vector>

namespace recto::calibration {

struct Target {
  enum class Shape {
    wand,   // Along x.
    board,  // In the plane z = 0.
    frame,  // Any three or more markers that are not in line.
    scene,  // Points with known coordinates in the world.
  };
  Shape shape = Shape::wand;
  std::vector<Eigen::Vector3d> markers;
  // The marker that takes each one's place when the target is turned end for end. Empty where the
  // ends can be told apart.
  std::vector<int> reversed;
  // Pairs of markers, all equally far apart, on which lengths are checked.
  std::vector<std::array<int, 2>> gauges;

  double gauge_length() const { return (markers[gauges[0][0]] - markers[gauges[0][1]]).norm(); }
  const char* noun() const {
    return shape == Shape::wand ? "wand" : shape == Shape::scene ? "scene" : "board";
  }
};

// Two or more distinct positions, in any order.
[[nodiscard]] Target make_wand(std::span<const double> positions);

// The inner corners of a board of so many squares, row by row. Without markers in its squares, a
// board whose columns and rows are both odd or both even looks the same upside down.
[[nodiscard]] Target make_board(int columns, int rows, double square, bool has_markers);

inline constexpr int unlabelled = -1;

struct Dot {
  int camera = 0;
  int marker = unlabelled;
  Eigen::Vector2d px;
  Eigen::Vector2d px_per_frame = Eigen::Vector2d::Zero();  // 0 where its path is not known.
};

// What one camera saw at one moment.
struct View {
  int camera = 0;
  std::vector<Dot> dots;
  // Labelled choices of dots that could be the target, the likeliest first. See add_readings().
  std::vector<std::vector<Dot>> readings;

  bool is_labelled() const { return dots.front().marker != unlabelled; }
};

struct Frame {
  std::int64_t number = 0;
  std::vector<View> views;  // In the order of the cameras, and none of them empty.

  const View* view_of(int camera) const;
  void add(const Dot& dot);
};

// A point that is no part of the target.
struct SeenPoint {
  std::int64_t frame = 0;
  std::vector<Dot> dots;  // One for each camera that saw it, all of marker 0.
};

struct Recording {
  Target target;
  std::vector<Frame> frames;  // In the order of their numbers.
  std::vector<SeenPoint> background;
};

}  // namespace recto::calibration
