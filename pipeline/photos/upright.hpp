#pragma once

#include "host/io/image/image.hpp"

namespace recto {

// `orientation` is that of EXIF.
[[nodiscard]] Image turned_upright(Image stored, int orientation);

}  // namespace recto
