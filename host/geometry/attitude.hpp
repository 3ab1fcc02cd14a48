// How a photo lies in the world. Marks in the wrong grid, and a survey with another up, fit
// perfectly; but they put the camera on its side or on its head.
#pragma once

#include <Eigen/Core>

#include "host/geometry/camera.hpp"
#include "host/geometry/photo_frame.hpp"
#include "host/geometry/plane.hpp"

namespace recto {

// A camera that looks steeply up or down may be held any way round, so its roll is `unknown`.
enum class Roll { unknown, upright, on_side, upside_down };

struct Attitude {
  // The directions of the upright photo's x and y, and of its middle's ray, as unit columns.
  Eigen::Matrix3d world_from_photo;

  [[nodiscard]] Roll roll(const Eigen::Vector3d& up) const;

  // Whether the camera is held as level as by hand, were this the way up.
  [[nodiscard]] bool is_level_for(const Eigen::Vector3d& up) const;
};

[[nodiscard]] Attitude attitude_of(const Camera& camera, const PhotoFrame& frame);

// A plane cannot reveal a mirror image: it puts the camera on its other side.
[[nodiscard]] Attitude attitude_of(const Camera& camera, const Plane& plane,
                                   const PhotoFrame& frame);

}  // namespace recto
