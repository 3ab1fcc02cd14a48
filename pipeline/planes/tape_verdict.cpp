#include "pipeline/planes/tape_verdict.hpp"

#include <fmt/core.h>

#include <cmath>

#include "host/geometry/reliability.hpp"
#include "pipeline/planes/attitude_verdict.hpp"
#include "pipeline/planes/surface_layout.hpp"

namespace recto {
namespace {

constexpr double crooked_ratio = 3;  // Times the usual noise.
constexpr double hidden_lens_sigmas = 3;

Eigen::Vector2d run_of(const std::vector<int>& line, const LineEvidence& evidence) {
  return evidence.points[line.back()] - evidence.points[line.front()];
}

}  // namespace

TapedAccuracy judge_tape(const TapeFit& fit, const SurfaceView& view, const Survey& survey,
                         std::vector<std::string>& warnings) {
  const LineErrors& errors = fit.errors;
  const double noise_px = fit.lens.noise / fit.per_px, pixel = resolved_size(view);
  const bool is_crooked = noise_px > crooked_ratio * view.usual_px();
  const bool lacks_lens = is_lens_untested(errors.lens_rms / pixel, errors.usual_lens_rms / pixel,
                                           std::max(noise_px, view.usual_px()));
  TapedAccuracy accuracy{.tested = {errors.lengths_are_checked && !lacks_lens && !is_crooked, NAN,
                                    hidden_lens_sigmas * errors.lens_largest}};
  const bool has_lengths = fit.solved.proportions == LineRectification::Proportions::distances;
  const double stretch = has_lengths ? 0 : fit.solved.proportion_error * survey.object_size / 2;
  if (std::isfinite(errors.rms)) accuracy.error_units = std::hypot(errors.rms, stretch);

  if (is_crooked) {
    warnings.push_back(fmt::format(
        "its marks are {:.1f} px RMS from straight, parallel lines, and furthest on the line "
        "through {}. Check those marks, and that the line is truly level or plumb.",
        fit.lens.rms / fit.per_px, survey.names(fit.lens.crooked)));
  } else if (lacks_lens) {
    warnings.push_back(fmt::format(
        "the lens could not be estimated from its lines: ordinary distortion could move part of "
        "the image by {} unseen. Mark three or more points on each of the outermost lines, or give "
        "the lens in [lens].",
        survey.length(accuracy.tested.hidden_lens_units)));
  }
  return accuracy;
}

void warn_of_fallen_lines(const LineEvidence& evidence, bool is_rectangle, Photo& photo) {
  if (evidence.vertical.empty()) return;
  const Eigen::Vector2d down = run_of(evidence.vertical[0], evidence);
  const Eigen::Vector2d right = run_of(evidence.horizontal[0], evidence);
  // Only a rectangle's ids say which way its lines run, and so whether it is mirrored.
  if (is_rectangle && right.x() * down.y() > right.y() * down.x()) return;
  const bool is_on_side =
      std::abs(down.x()) > std::abs(down.y()) && std::abs(right.y()) > std::abs(right.x());
  const Roll roll = is_on_side ? Roll::on_side : Roll::upside_down;
  if (is_rectangle && (is_on_side ? marks_could_be_swapped(photo) : down.y() < 0)) {
    photo.warnings.push_back("its corners run anticlockwise, so the image shows wrong pixels. " +
                             explain_mirrored_marks(roll));
  } else if (const auto warning = explain_fallen({photo, roll, true, true});
             warning && is_on_side) {
    photo.warnings.push_back(*warning);
  }
}

}  // namespace recto
