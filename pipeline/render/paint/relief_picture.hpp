// The report's pictures of a relief.
#pragma once

#include "host/relief/relief.hpp"
#include "pipeline/preview/preview.hpp"

namespace recto {

// The most that making them takes.
[[nodiscard]] std::uint64_t relief_picture_bytes(const ReliefGrid& grid);

// Adds "relief", lit from the top left and tinted by height; "basis"; and the data "relief_scale".
void preview_relief(const Relief& relief, Preview& preview);

}  // namespace recto
