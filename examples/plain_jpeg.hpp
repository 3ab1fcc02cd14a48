// libjpeg-turbo with its defaults, as most programs call it. Its files have no restart markers,
// which would let recto share one between cores and would slow the other programs down.
#pragma once

#include <filesystem>
#include <string>
#include <string_view>

#include "kernels/shared/pixels.hpp"

namespace recto {

// Of RGB pixels, at quality 95.
void write_plain_jpeg(const std::filesystem::path& file, ImageView image);

// Decodes and encodes with nothing in between. Rows pass through a buffer that stays in the cache.
[[nodiscard]] std::string transcode_plainly(std::string_view jpeg, int quality);

}  // namespace recto
