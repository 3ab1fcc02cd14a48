// The parts of one photo's flat image that do not show its plane, and are left blank.
#pragma once

#include "host/radiometry/black_border.hpp"
#include "host/surface/pixel_runs.hpp"
#include "pipeline/render/render_task.hpp"

namespace recto {

// What its obstacles hide.
[[nodiscard]] PixelRuns hidden_pixels(const Placement& placement);

// Those whose filter would reach into the photo's black border.
[[nodiscard]] PixelRuns border_pixels(const Placement& placement, const BlackBorder& border);

// Where the photo's pixels are. At most one of the two is set, and neither if a GPU decodes it.
struct PhotoAtHand {
  ImageView decoded;  // All that the image needs of it, at any scale; its luma will do.
  PhotoReader* by_region = nullptr;
};

// It decodes the photo again only if there is black at the edge of what is at hand.
[[nodiscard]] BlackBorder black_border_of(const RenderTask& task, const PhotoAtHand& photo,
                                          const std::filesystem::path& scratch_folder);

}  // namespace recto
