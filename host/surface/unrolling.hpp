// Laying a surface of revolution flat in an image, unmirrored and with its axis pointing up.
#pragma once

#include <optional>

#include "host/surface/revolution.hpp"

namespace recto {

enum class UnrolledLayout {
  rectangle,  // Levels are rows. True to scale for a cylinder.
  fan,        // Levels are arcs about an apex. True to scale for a cone, and at a dome's crown.
};

// That of the cone which touches the surface at its narrow end.
struct Fan {
  Eigen::Vector2d apex;     // A place in the image.
  double inner_radius = 0;  // From the apex to the narrow end.
  double spread = 0;        // The angle at the apex for each unit of angle about the axis.
  bool opens_downwards = true;
};

// Of a point in the unrolled coordinates of revolution.hpp.
[[nodiscard]] Eigen::Vector2d place_in_fan(const Fan& fan, const Revolution& revolution,
                                           const Eigen::Vector2d& unrolled);

// Places in the image are lengths from its top-left corner, to the right and down.
class Unrolling {
 public:
  // Throws for the fan of a surface that does not widen from its narrow end.
  Unrolling(Revolution revolution, UnrolledLayout layout);

  const Revolution& revolution() const { return revolution_; }
  const Eigen::Vector2d& size() const { return size_; }
  const std::optional<Fan>& fan() const { return fan_; }

  // Of a point in the unrolled coordinates of revolution.hpp.
  [[nodiscard]] Eigen::Vector2d place_of(const Eigen::Vector2d& unrolled) const;

  // The column and row of a place, on a page that holds exactly the image.
  [[nodiscard]] Eigen::Vector2d pixel_at(const Eigen::Vector2d& place, int width_px,
                                         int height_px) const;

 private:
  Revolution revolution_;
  Eigen::Vector2d size_;
  std::optional<Fan> fan_;
};

}  // namespace recto
