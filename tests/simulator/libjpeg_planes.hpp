// libjpeg on whole planes, as the simulated nvJPEG's engine. Like nvJPEG, it passes over damage.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "kernels/shared/pixels.hpp"

namespace recto::simulator {

// The sizes of a baseline JPEG's planes, if a hardware decoder would read it.
[[nodiscard]] std::optional<std::vector<MutableImageView>> hardware_planes(
    std::span<const std::uint8_t> file);

void decode_planes(std::span<const std::uint8_t> file, bool is_exact,
                   std::span<const MutableImageView> planes);

[[nodiscard]] std::string encode_planes(std::span<const MutableImageView> planes, ChromaStep step,
                                        int quality);

}  // namespace recto::simulator
