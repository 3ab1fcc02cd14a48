// What is judged in the same words on a plane and in space: what a photo's marks leave untested or
// put in doubt, its check error against the surface's tolerance, and the size of an image's pixels.
#pragma once

#include <optional>
#include <span>
#include <string>

#include "host/geometry/reliability.hpp"
#include "pipeline/photos/survey.hpp"

namespace recto {

// A sentence that names every fault that would explain the misfit, and one with the remedy.
[[nodiscard]] std::string name_suspects(const Suspects& suspects, const Survey& survey);

// For a misfit that one fault explains and that matters, and else for an unchecked fit.
[[nodiscard]] std::optional<std::string> reliability_warning(const Reliability& reliability,
                                                             const Survey& survey);

// A sentence to follow the one that names a blunder; empty if there are no rivals.
[[nodiscard]] std::string name_rivals(std::span<const int> rivals, const Survey& survey);

// A photo without check points has an RMS that is not a number. It fails too, as nothing shows that
// it keeps the tolerance.
[[nodiscard]] std::optional<std::string> tolerance_failure(const SurfaceSettings& surface,
                                                           const std::string& photo,
                                                           double check_rms_units,
                                                           const Survey& survey);

struct PixelChoice {
  double pixel_size = 0;
  double resolved = 0;  // The length that a pixel of the photos covers.
  double width_px = 0, height_px = 0;
};

// A wrong pixel size is mostly a length in another unit. Adds a warning or a failure to the item of
// any kind of image.
void judge_pixel_size(const PixelChoice& choice, const SurfaceSettings& settings,
                      const Survey& survey, PlannedItem& item);

}  // namespace recto
