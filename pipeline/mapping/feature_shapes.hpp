// The geometry of features in an image's pixels. Rings are an outline followed by its holes.
#pragma once

#include <Eigen/Geometry>
#include <functional>

#include "kernels/shared/warp.hpp"
#include "pipeline/elements/finished_image.hpp"

namespace recto {

[[nodiscard]] Eigen::AlignedBox2d box_of(std::span<const PixelLine> rings);
// Half way along it.
[[nodiscard]] Eigen::Vector2d middle_of(const PixelLine& line);

// Far from its edges, also where the area is bent or has holes.
[[nodiscard]] Eigen::Vector2d point_inside(std::span<const PixelLine> rings);

// Where a flat image has no depth, a corner takes that of the last one that has, and stays on its
// pixel. Left on the image's own plane, it would stand out as a spike.
void borrow_depths(const FinishedImage& image, Polyline& line);

// The share of the areas' sum by which it exceeds what they cover.
[[nodiscard]] double repeated_share(std::span<const std::span<const PixelLine>> areas);

// Calls visit(row, span) for the pixels of the tile whose centres are inside.
void for_each_span_inside(std::span<const PixelLine> rings, const Rect& tile,
                          const std::function<void(int, const ColumnSpan&)>& visit);

}  // namespace recto
