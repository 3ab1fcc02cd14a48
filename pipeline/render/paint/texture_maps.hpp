// Maps that show how a page was made.
#pragma once

#include <array>
#include <cstdint>
#include <functional>

#include "pipeline/render/paint/painter.hpp"

namespace recto {

using Rgb = std::array<std::uint8_t, 3>;

// A different one for each photo, and black for none (-1).
[[nodiscard]] Rgb source_colour(int photo);

[[nodiscard]] Rgb coverage_colour(int photos_seeing);
[[nodiscard]] Rgb resolution_colour(const Paint& paint, double texel_size);

// These have one pixel for each probe, and are transparent off the surface.
[[nodiscard]] Image map_of_probes(const TextureTask& task, const SiteSurvey& survey, int page,
                                  const std::function<Rgb(std::size_t probe)>& colour_of);
[[nodiscard]] Image coverage_map(const TextureTask& task, const SiteSurvey& survey, int page);
[[nodiscard]] Image resolution_map(const TextureTask& task, const SiteSurvey& survey,
                                   std::span<const Paint> paints, int page);

}  // namespace recto
