#include "pipeline/planes/reliability_words.hpp"

#include <fmt/core.h>

#include <cmath>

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

}  // namespace recto
