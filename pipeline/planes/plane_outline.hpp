// Perimeters and holes of a plane: through surveyed points, or drawn on a photo and carried back.
#pragma once

#include <functional>
#include <span>
#include <vector>

#include "pipeline/planes/kept_view.hpp"

namespace recto {

using Outline = std::vector<Eigen::Vector2d>;  // On the plane.

// Its surveyed perimeter, or else the convex hull of those of its points that count.
[[nodiscard]] Outline surveyed_part(const PlaneSurface& surface, const Survey& survey,
                                    const std::function<bool(const Eigen::Vector2d&)>& counts = {});

// Empty if it is left to the default. `views` are those of
// the plane that have a usable fit. Throws for one that encloses nothing or crosses itself.
[[nodiscard]] Outline given_outline(const OutlineSettings& outline,
                                    std::span<const KeptView* const> views,
                                    const ControlSettings& control, const Survey& survey,
                                    Plan& plan);

// The plane's `hole` tables. Throws unless they lie inside the perimeter and apart.
[[nodiscard]] std::vector<Outline> given_holes(const Outline& perimeter,
                                               std::span<const KeptView* const> views,
                                               const ControlSettings& control, const Survey& survey,
                                               Plan& plan);

// Of the outline's `points`, and checked likewise.
[[nodiscard]] Outline corners_on_plane(const OutlineSettings& outline, std::span<const int> points,
                                       const Plane& plane, const Survey& survey);

// In the photo's stored grid.
[[nodiscard]] std::vector<Eigen::Vector2d> drawn_pixels(const DrawnPixels& drawn,
                                                        const Photo& photo,
                                                        const ControlSettings& control);

}  // namespace recto
