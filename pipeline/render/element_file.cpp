#include "pipeline/render/element_file.hpp"

#include <fmt/core.h>

#include <Eigen/Geometry>
#include <algorithm>
#include <cmath>

#include "pipeline/json/json.hpp"

namespace recto {

double pixel_size_of(const ImageGrid& grid) {
  return std::hypot(grid.x_step[0], grid.x_step[1], grid.x_step[2]);
}

std::string element_text(const std::string& image_name, const ImageGrid& grid,
                         const std::string& units, const std::string& fields) {
  Json element{{"image", image_name},
               {"width", grid.width},
               {"height", grid.height},
               {"units", units},
               {"pixel_size", pixel_size_of(grid)},
               {"origin", grid.origin},
               {"x_step", grid.x_step},
               {"y_step", grid.y_step}};
  return element_text(join_objects(to_text(element), fields));
}

std::string element_text(const std::string& fields) {
  Json element{{"format", 1}};
  element.update(Json::parse(fields));
  // One key a line: easy to read, where full indenting would put each coordinate on its own.
  std::string text;
  for (const auto& [key, value] : element.items()) {
    text += fmt::format("{} \"{}\": {}", text.empty() ? "{\n" : ",\n", key, to_text(value));
  }
  return text + "\n}\n";
}

std::string world_file_text(const ImageGrid& grid) {
  const auto lines = [](double a, double d, double b, double e, double c, double f) {
    // Any term of rotation, however small, makes a GIS resample the image or refuse it.
    const auto term = [&](double value) {
      return std::abs(value) < 1e-9 * std::hypot(a, d) ? 0 : value;
    };
    return fmt::format("{:.15f}\n{:.15f}\n{:.15f}\n{:.15f}\n{:.9f}\n{:.9f}\n", term(a), term(d),
                       term(b), term(e), c, f);
  };
  const double size = pixel_size_of(grid);
  const auto& [origin, right, down] = std::tie(grid.origin, grid.x_step, grid.y_step);
  const double cosine_of_tilt = std::abs(right[0] * down[1] - right[1] * down[0]) / (size * size);
  if (cosine_of_tilt > std::sqrt(0.5)) {
    return lines(right[0], right[1], down[0], down[1], origin[0], origin[1]);
  }
  // Heights are along the axis that is nearest to the image's top. Measured up a leaning plane,
  // they would take in a share of the northing.
  const auto axis =
      std::ranges::max({2, 1, 0}, {}, [&](int i) { return std::abs(grid.y_step[i]); });
  const Eigen::Vector3d x_step(right.data()), y_step(down.data()), first(origin.data());
  const Eigen::Vector3d up = std::copysign(1.0, -down[axis]) * Eigen::Vector3d::Unit(axis);
  const Eigen::Vector3d along = up.cross(y_step.cross(x_step)).normalized();
  return lines(along.dot(x_step), up.dot(x_step), along.dot(y_step), up.dot(y_step),
               along.dot(first), up.dot(first));
}

}  // namespace recto
