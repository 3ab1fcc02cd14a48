// How far each mark of a photo in space lands from its surveyed point, on a surface.
#pragma once

#include "pipeline/models/orientation.hpp"

namespace recto {

// Of the object's size. A mark that lands further off has met a hole, or a part that is missing.
inline constexpr double far_off_share = 0.05;

struct MarkError {
  int point;
  bool is_control, is_used;
  Eigen::Vector2d marked, px;
  double units;  // Not a number if the point lies beside the surface, or on another.
  bool is_on_another = false;

  bool is_on_surface() const { return !std::isnan(units); }
};

// The control marks, and then the checks. `surface` is one of `all`.
[[nodiscard]] std::vector<MarkError> mark_errors(const Orientation& orientation,
                                                 const Camera& camera, const ModelSurface& surface,
                                                 std::span<const ModelSurface> all,
                                                 double object_size);

struct MarkSums {
  int in_view = 0, on_surface = 0;
  double px2 = 0, units2 = 0;

  void add(const MarkError& error);
  // Not a number, which JSON writes as null, where there are none.
  double rms_px() const { return in_view > 0 ? std::sqrt(px2 / in_view) : NAN; }
  double rms_units() const { return on_surface > 0 ? std::sqrt(units2 / on_surface) : NAN; }
};

}  // namespace recto
