#pragma once

#include <cstdint>
#include <filesystem>

namespace recto {

// The EPSG code of the projected system that a TIFF names, or 0.
[[nodiscard]] std::uint16_t geotiff_code(const std::filesystem::path& path);

}  // namespace recto
