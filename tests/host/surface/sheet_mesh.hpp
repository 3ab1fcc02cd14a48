// A mesh over a grid, for tests.
#pragma once

#include <functional>

#include "host/surface/mesh.hpp"

namespace recto::test {

// `point` takes two shares from 0 to 1, and measures from `origin`.
inline Mesh sheet(int columns, int rows,
                  const std::function<Eigen::Vector3d(double, double)>& point,
                  const Eigen::Vector3d& origin = {5e5, 4e6, 0}) {
  Mesh mesh;
  for (int y = 0; y <= rows; ++y) {
    for (int x = 0; x <= columns; ++x) {
      const int i = static_cast<int>(mesh.vertices.size()), above = i - columns - 1;
      mesh.vertices.emplace_back(point(double(x) / columns, double(y) / rows) + origin);
      if (x > 0 && y > 0)
        mesh.faces.insert(mesh.faces.end(), {{above - 1, above, i}, {above - 1, i, i - 1}});
    }
  }
  return mesh;
}

}  // namespace recto::test
