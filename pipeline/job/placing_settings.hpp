// The job's ways to place photos other than by marks of a survey: [align], [target], and the lines
// and distances of [control].
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "pipeline/job/job_header.hpp"
#include "pipeline/job/table_place.hpp"

namespace recto {

struct AlignSettings {
  TablePlace place;
  std::string reference;
  bool track = true;
};

struct TargetSettings {
  enum class Kind { aruco, charuco, chessboard };

  TablePlace place;
  Kind kind;
  std::string dictionary;
  int columns = 0, rows = 0;  // Of a board's squares.
  double square_size = 0, marker_size = 0;

  bool is_board() const { return kind != Kind::aruco; }
};

// What is known of a plane that has no survey. A rectangle is four lines and one or two distances.
struct ShapeSettings {
  struct Distance {
    std::string from, to;
    double length;
  };

  TablePlace place;
  std::vector<std::vector<std::string>> horizontal, vertical;
  std::vector<Distance> distances;
  bool is_rectangle = false;
  bool starts_at_foot = false;  // The origin is the lower end of the first vertical line.
};

// Clockwise. They also name the corners of a board and of an ArUco marker.
inline const std::vector<std::string> corner_ids{"TL", "TR", "BR", "BL"};

struct PlacingSettings {
  std::optional<AlignSettings> align;
  std::optional<TargetSettings> target;
  std::optional<ShapeSettings> shape;
};

[[nodiscard]] ShapeSettings read_lines_and_distances(const JobTable& control);

// The lines and distances of a job with [block] are the block's.
[[nodiscard]] PlacingSettings read_placing_settings(const JobTable& root);

}  // namespace recto
