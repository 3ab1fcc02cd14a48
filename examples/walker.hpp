// The figure of the motion-capture examples.
#pragma once

#include <Eigen/Core>
#include <string>
#include <vector>

namespace recto {

struct BodyMarker {
  std::string name;
  Eigen::Vector3d position;
};

// One stride a second, along X. The last marker is the right wrist's.
[[nodiscard]] std::vector<BodyMarker> walker_at(double seconds);

}  // namespace recto
