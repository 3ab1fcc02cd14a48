// Photographing a generated site. Its frame has z up.
#pragma once

#include <Eigen/Geometry>
#include <string>

#include <filesystem>
#include "examples/painting.hpp"
#include "host/io/image/photo_reader.hpp"
#include "kernels/shared/lens.hpp"
#include "pipeline/json/json.hpp"

namespace recto {

struct GeneratedCamera {
  int width, height;
  Lens<double> lens;
};

// The camera is held level from side to side.
struct Shot {
  const char* name;
  GeneratedCamera camera;
  Eigen::Vector3d position, aim;
  float exposure = 1;  // A factor on the stored values.

  [[nodiscard]] Eigen::Isometry3d camera_from_site() const;
  [[nodiscard]] Eigen::Vector2d pixel_showing(const Eigen::Vector3d& point) const;
};

using Scenery = std::function<Rgb(const Eigen::Vector3d& eye, const Eigen::Vector3d& ray)>;

[[nodiscard]] Image photograph(const Shot& shot, const Scenery& scenery);

// As a JPEG of the shot's name. The folder is created if need be.
void write_photograph(const std::filesystem::path& folder, const Shot& shot, const Scenery& scenery,
                      const Capture& capture = {});

// A row of points.csv.
[[nodiscard]] std::string point_row(const std::string& id, const Eigen::Vector3d& at);

// A row of marks.csv, up to 0.3 px off along each axis by the noise of `index` and `seed`. It is
// empty for a point outside the photo.
[[nodiscard]] std::string mark_row(const Shot& shot, const std::string& id,
                                   const Eigen::Vector3d& point, int index, int seed);

// An entry of a cameras.json.
[[nodiscard]] Json true_camera(const Shot& shot, const Eigen::Isometry3d& world_from_site);

}  // namespace recto
