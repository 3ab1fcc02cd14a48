// How far each mark of a photo in space lands from its surveyed point, on a surface.
#pragma once

#include "pipeline/models/orientation.hpp"

namespace recto {

// Of the object's size. A mark that lands further off has met a hole, or a part that is missing.
inline constexpr double far_off_share = 0.05;

// `residual_units` is not a number if the point lies beside the surface, or on another.
struct MarkError : MarkResult {
  int point = 0;
  bool is_on_another = false;
};

// The control marks, and then the checks. `surface` is one of `all`.
[[nodiscard]] std::vector<MarkError> mark_errors(const Orientation& orientation,
                                                 const Camera& camera, const ModelSurface& surface,
                                                 std::span<const ModelSurface> all,
                                                 const Survey& survey);

}  // namespace recto
