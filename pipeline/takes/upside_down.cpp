#include "pipeline/takes/upside_down.hpp"

#include "kernels/shared/normal_equations.hpp"

namespace recto {
namespace {

// Where the top of a camera's image points. It follows from the first and last rows alone, so it
// holds for a bare matrix of either sign, whichever way its y counts.
double rise_of_top(const Camera& camera, const Eigen::Vector3d& up) {
  const auto& matrix = camera.camera_from_world;
  const Vec3<double> top = cross(Vec3<double>{matrix(0, 0), matrix(0, 1), matrix(0, 2)},
                                 Vec3<double>{matrix(2, 0), matrix(2, 1), matrix(2, 2)});
  return Eigen::Vector3d(top.x, top.y, top.z).normalized().dot(up);
}

}  // namespace

std::optional<std::string> doubt_up(const Take& take) {
  constexpr double least_drop_of_top = 0.3;
  const OutputFrame& output = take.settings.output;
  if (output.up[0] + output.up[1] + output.up[2] < 0) return std::nullopt;
  Eigen::Vector3d up;
  for (int axis = 0; axis < 3; ++axis) up[output.axes[axis]] = output.signs[axis] * output.up[axis];
  for (const Camera& camera : *take.cameras) {
    const Eigen::Vector3d centre = centre_of(camera);
    if (!centre.allFinite() || centre.dot(up) >= 0 ||
        rise_of_top(camera, up) > -least_drop_of_top) {
      return std::nullopt;
    }
  }
  return "every camera is below the floor and upside down, so the calibration's world is upside "
         "down, and the points with it. Turn it over, such as with axes = [\"X\", \"-Y\", \"-Z\"].";
}

}  // namespace recto
