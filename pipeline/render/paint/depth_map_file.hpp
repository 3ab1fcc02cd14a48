// The depth that each pixel of an orthophoto shows, so that it can be measured without its model.
#pragma once

#include <span>

#include "pipeline/render/render_task.hpp"

namespace recto {

// Empty for any other image.
[[nodiscard]] std::string depth_map_name(const RenderTask& task);

// Each float is the distance from the image's own plane along the direction of view, or NaN.
void put_depths(const RenderTask& task, std::span<const Texel> texels, const Rect& tile,
                MutableImageView map);

}  // namespace recto
