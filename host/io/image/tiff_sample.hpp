// Single values out of the maps that recto writes, which may be too large to load.
#pragma once

#include <filesystem>
#include <optional>

namespace recto {

// Of a tiled TIFF with one channel of bytes or of floats. Nothing for a pixel beyond it.
[[nodiscard]] std::optional<float> read_tiff_sample(const std::filesystem::path& path, int column,
                                                    int row);

}  // namespace recto
