#include "pipeline/planes/shared_verdicts.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "pipeline/planes/surface_layout.hpp"

namespace recto {
namespace {

std::string describe_untested(const Reliability& reliability, const Survey& survey) {
  std::string text = "the fit is unchecked.";
  const std::vector<int>& points = reliability.untested_points;
  if (!points.empty()) {
    const double hidden = reliability.hidden_mark_units;
    text += fmt::format(
        " The other marks hardly test {}: a mistake there could move part of the result {} unseen. "
        "Mark more points near {}.",
        survey.names(points), std::isinf(hidden) ? "any distance" : "by " + survey.length(hidden),
        points.size() == 1 ? "it" : "them");
  }
  if (reliability.lens_is_untested) {
    text += fmt::format(
        " The marks do not test the lens: ordinary distortion could move part of the result by {} "
        "unseen. Mark points at more distances from the photo's centre, or give the lens in "
        "[lens].",
        survey.length(reliability.hidden_lens_units));
  }
  return text;
}

}  // namespace

std::string name_suspects(const Suspects& suspects, const Survey& survey) {
  const std::string points = survey.names(suspects.points);
  if (suspects.points.empty()) {
    return "Lens distortion that is not corrected explains that. Give the photo's own lens in "
           "[lens], or mark more points and let it be estimated.";
  }
  if (suspects.points.size() == 1 && !suspects.lens) {
    return fmt::format("A mistake in {} explains that. Check its mark and its coordinates.",
                       points);
  }
  return fmt::format(
      "{} mistake in {}{} would explain that, and the marks are too few to tell which. Check them, "
      "or mark more points.",
      suspects.lens ? "Lens distortion or a" : "A", suspects.points.size() > 1 ? "any one of " : "",
      points);
}

std::optional<std::string> reliability_warning(const Reliability& reliability,
                                               const Survey& survey) {
  const Suspects& suspects = reliability.suspects;
  if (suspects.matter) {
    return fmt::format("its marks disagree, and part of the result may be {} out of place. {}",
                       survey.length(suspects.shift_units), name_suspects(suspects, survey));
  }
  if (reliability.is_checked()) return std::nullopt;
  return describe_untested(reliability, survey);
}

std::string name_rivals(std::span<const int> rivals, const Survey& survey) {
  if (rivals.empty()) return "";
  return fmt::format(" A mistake in {}{} instead would explain the misfit as well.",
                     rivals.size() > 1 ? "any one of " : "", survey.names(rivals));
}

std::optional<std::string> tolerance_failure(const SurfaceSettings& surface,
                                             const std::string& photo, double check_rms_units,
                                             const Survey& survey) {
  if (!surface.tolerance && !surface.tolerance_share) return std::nullopt;
  const double limit =
      surface.tolerance.value_or(surface.tolerance_share.value_or(0) * survey.object_size);
  if (check_rms_units <= limit) return std::nullopt;
  const Location where = surface.place.location("tolerance");
  if (std::isnan(check_rms_units)) {
    return Error(where,
                 fmt::format("no check point shows that {} keeps the tolerance of \"{}\"", photo,
                             surface.name),
                 "Mark check points in it, or remove the tolerance.")
        .what();
  }
  return Error(
             where,
             fmt::format("the check points of {} are {} RMS from their surveyed places on \"{}\", "
                         "which is {:.2g}% of the object and above the tolerance of {}",
                         photo, survey.length(check_rms_units), surface.name,
                         100 * check_rms_units / survey.object_size, survey.length(limit)),
             "The report lists each point's error. Mend the marks or the geometry, or allow more.")
      .what();
}

void judge_pixel_size(const PixelChoice& choice, const SurfaceSettings& settings,
                      const Survey& survey, PlannedItem& item) {
  constexpr double most_enlargement = 4, senseless_enlargement = 100, large_image_px = 1e8;
  constexpr double fewest_side_px = 16, senseless_reduction = 16;
  constexpr double most_reduction = 100, small_side_px = 256;
  const auto [pixel_size, resolved, width, height] = choice;
  const double enlargement = resolved / pixel_size, side = std::max(width, height);

  const bool is_enlarged = enlargement > most_enlargement;
  const bool is_tiny =
      side < fewest_side_px || (side < small_side_px && 1 / enlargement > most_reduction);
  if (!is_enlarged && !is_tiny) return;
  const std::string sizes = fmt::format("pixel_size is {:g}, and a photo's pixel covers {:.2g} {}",
                                        pixel_size, resolved, survey.units);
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
