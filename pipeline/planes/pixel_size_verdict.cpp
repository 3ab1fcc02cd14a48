#include "pipeline/planes/pixel_size_verdict.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "pipeline/planes/surface_layout.hpp"

namespace recto {

void judge_pixel_size(const PixelChoice& choice, const SurfaceSettings& settings,
                      const Survey& survey, PlannedItem& item) {
  constexpr double most_enlargement = 4, senseless_enlargement = 100, large_image_px = 1e8;
  constexpr double fewest_side_px = 16, senseless_reduction = 16;
  constexpr double most_reduction = 100, small_side_px = 256;
  const auto [pixel_size, resolved, width, height] = choice;
  const double enlargement = resolved / pixel_size, side = std::max(width, height);
  const std::string sizes = fmt::format("pixel_size is {:g}, and a photo's pixel covers {:.2g} {}",
                                        pixel_size, resolved, survey.units);
  const bool is_enlarged = enlargement > most_enlargement;
  const bool is_tiny =
      side < fewest_side_px || (side < small_side_px && 1 / enlargement > most_reduction);
  if (!is_enlarged && !is_tiny) return;
  const std::string problem =
      is_enlarged
          ? fmt::format("the image is enlarged {:.0f} times, which adds no detail: {}", enlargement,
                        sizes)
          : fmt::format("the image has only {:.0f} x {:.0f} pixels: {}", width, height, sizes);
  const bool is_senseless =
      is_enlarged ? enlargement > senseless_enlargement && width * height > large_image_px
                  : side < fewest_side_px && 1 / enlargement > senseless_reduction;
  if (!is_senseless) {
    item.findings.warnings.push_back(problem + ".");
    return;
  }
  item.failure = Error(settings.place.location("pixel_size"),
                       fmt::format("for \"{}\", {}", item.name, problem),
                       fmt::format("Lengths are in \"{}\". Try pixel_size = {:g}, or leave it out.",
                                   survey.units, to_two_digits(resolved)))
                     .what();
}

}  // namespace recto
