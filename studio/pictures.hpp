// What the page shows of an image, in formats that a browser reads.
#pragma once

#include "studio/fitting.hpp"
#include "studio/http.hpp"
#include "studio/pyramid.hpp"

namespace recto::studio {

inline constexpr int tile_side_px = 512;

// Tiles are upright: the EXIF orientation is applied here, and never by the browser.
[[nodiscard]] Reply tile_of(Pyramid& pyramid, int level, int column, int row);

// The largest level that is at most `side_px` wide and high, as it is stored.
[[nodiscard]] Reply reduced_picture(Pyramid& pyramid, int side_px);

// The photo on its plane, small, by the run's own kernel.
[[nodiscard]] Reply rectified_preview(Pyramid& pyramid, const PhotoOnSurface& placed);

}  // namespace recto::studio
