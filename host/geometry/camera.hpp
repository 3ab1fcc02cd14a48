// The one camera: a lens and a pose, shared by rectification, textures and triangulation.
//
// In the camera's frame x is to the right, y down and z forward. Pixels are in the stored grid, and
// the centre of the top-left one is (0, 0), as in OpenCV.
//
// A homography is a camera that is valid only on its plane, and has no centre. While it is fitted,
// that plane is its world's z = 0, with u to the right and v up as seen from the front.
#pragma once

#include <Eigen/Core>
#include <optional>
#include <string>

#include "host/geometry/pose.hpp"
#include "kernels/shared/lens.hpp"

namespace recto {

class Fingerprint;

// Where a point is seen, with the Jacobians of that.
struct PhotoPoint {
  Eigen::Vector2d px;
  Eigen::Matrix<double, 2, 3> px_by_seen;  // By the point in the camera's frame.
  Eigen::Matrix2d px_by_plane;             // By the world's x and y.
  Eigen::Vector2d normalised;              // What the lens receives.
  bool in_front = false;                   // For a homography, on the near side of the horizon.
  bool unfolded = false;                   // Where the lens's polynomial has not yet turned back.
};

[[nodiscard]] PhotoPoint project(const Lens<double>& lens, const Pose& camera_from_world,
                                 const Eigen::Vector3d& point);

struct Camera {
  std::string name;
  int width_px = 0, height_px = 0;  // 0 where the file does not say.
  Lens<double> lens;
  // [R | t]. A bare projection matrix stands here too, with the default lens, so it gives pixels.
  Pose camera_from_world = Pose::Identity();
  bool has_lens = true;  // False for a bare projection matrix.
  bool has_pose = true;  // False for a file of lenses alone.
  bool is_homography = false;

  // These four are about the plane z = 0.
  [[nodiscard]] Eigen::Matrix3d camera_from_plane() const;
  [[nodiscard]] PhotoPoint project(const Eigen::Vector2d& on_plane) const;
  // Nothing for a pixel beyond the plane's horizon or the lens's reach.
  [[nodiscard]] std::optional<Eigen::Vector2d> back_project(const Eigen::Vector2d& px) const;
  // Whether the stored pixels show the plane's front the right way round, and not mirrored.
  [[nodiscard]] bool shows_front() const;
};

// The matrix leads to the lens's normalised coordinates, which for the default lens are pixels. It
// is signed so that w > 0 in front of the camera.
[[nodiscard]] Camera homography_camera(const Eigen::Matrix3d& camera_from_plane,
                                       const Lens<double>& lens = {});

// Nothing for a point behind the camera or beyond the reach of its lens.
[[nodiscard]] std::optional<Eigen::Vector2d> pixel_of(const Camera& camera,
                                                      const Eigen::Vector3d& point);
// Nor for one outside the image.
[[nodiscard]] std::optional<Eigen::Vector2d> pixel_in_image(const Camera& camera,
                                                            const Eigen::Vector3d& point);

// Predicted minus measured; infinite for a point behind the camera.
[[nodiscard]] Eigen::Vector2d residual_px(const Camera& camera, const Eigen::Vector3d& point,
                                          const Eigen::Vector2d& px);

// Normalised coordinates, with z = 1. Beyond the lens's reach they are only rough.
[[nodiscard]] Eigen::Vector3d ray_of(const Lens<double>& lens, const Eigen::Vector2d& px);

// [[fx, skew, cx], [0, fy, cy], [0, 0, 1]]
[[nodiscard]] Eigen::Matrix3d camera_matrix(const Lens<double>& lens);

// In the world. Not finite for a homography or an affine camera.
[[nodiscard]] Eigen::Vector3d centre_of(const Camera& camera);

[[nodiscard]] double diagonal_px(const Camera& camera);

void add_to(Fingerprint& hash, const Lens<double>& lens);
void add_to(Fingerprint& hash, const Camera& camera);

}  // namespace recto
