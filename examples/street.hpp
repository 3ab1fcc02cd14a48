// A generated street front of any length, photographed while walking along it. The wall is the
// plane y = 0, seen from -y, and has a recessed window in every bay.
#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "examples/shots.hpp"

namespace recto {

struct Street {
  enum class Repeats { nothing, windows, everything };  // From bay to bay, exactly.

  int photos = 8;
  Repeats repeats = Repeats::nothing;
  double bay = 3, step = 1.3, distance = 5;
  double recess = 0.25;
  GeneratedCamera camera{
      640, 480, {.fx = 620, .fy = 620, .cx = 323, .cy = 236, .k1 = -0.08, .k2 = 0.03}};
  int seed = 0;

  [[nodiscard]] std::string name_of(int photo) const;
  [[nodiscard]] Shot shot(int photo) const;  // Without its name.
  [[nodiscard]] Scenery scenery() const;

  // On the wall, under the first and the last photos and every so often between. Odd ones are high.
  [[nodiscard]] std::vector<Eigen::Vector3d> points() const;

  // photos/, true-cameras.json, and points.csv and marks.csv with each point marked in two photos.
  // A third of the points are check points.
  void write(const std::filesystem::path& folder) const;
};

}  // namespace recto
