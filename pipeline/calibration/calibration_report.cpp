#include "pipeline/calibration/calibration_report.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "host/base/units.hpp"
#include "host/calibration/diagnosis.hpp"
#include "pipeline/results/calibration_result.hpp"

namespace recto::calibration {
namespace {

Xyz xyz_of(const Eigen::Vector3d& point) {
  return {shortened(point.x()), shortened(point.y()), shortened(point.z())};
}

LengthsResult result_of(const LengthStatistics& lengths) {
  return {lengths.count, lengths.mean, lengths.sd, 100 * lengths.sd / lengths.mean,
          lengths.worst_error};
}

LengthCheckResult length_check(const Target& target, const CalibrationQuality& quality) {
  LengthCheckResult check{target.gauge_length(), result_of(quality.lengths)};
  if (quality.unscreened_lengths) check.unscreened = result_of(*quality.unscreened_lengths);
  for (const RegionLengths& region : quality.regions) {
    check.regions.emplace_back(result_of(region.lengths)).centre = xyz_of(region.centre);
  }
  for (const Length& length : quality.sampled_lengths) {
    const auto [x, y, z] = xyz_of(length.middle);
    check.samples.push_back({x, y, z, shortened(length.value - check.nominal)});
  }
  return check;
}

SolvedCameraResult camera_result(const Calibration& calibration, const CameraQuality& quality,
                                 int index) {
  const Camera& camera = calibration.fit.cameras[index];
  SolvedCameraResult result{.name = camera.name,
                            .rms_px = quality.rms_px,
                            .coverage = quality.coverage,
                            .dots = quality.dots,
                            .used = quality.used,
                            .position = xyz_of(centre_of(camera)),
                            .focal_px = camera.lens.fx,
                            .image_size = {camera.width_px, camera.height_px}};
  for (const auto& row : quality.used_in_cell)
    result.coverage_cells.emplace_back(row.begin(), row.end());
  for (int element = 0; element < 9; ++element) {
    result.rotation.push_back(shortened(camera.camera_from_world(element / 3, element % 3)));
  }
  const LensTerms solved = calibration.fit.solved_terms[index];
  for (const LensTermGroup& group : lens_term_groups) {
    if ((solved & group.terms).any()) result.lens_terms.emplace_back(group.name);
  }
  if (solved.any()) result.focal_sigma_px = calibration.focal_sigmas_px[index];
  return result;
}

const char* origin_name(const CalibrationJob& job) {
  if (!job.origin) return "volume";
  return job.origin->recording.target.shape == Target::Shape::frame ? "frame"
                                                                    : job.source.target.noun();
}

// Millimetres taken for metres, or the reverse, fit the dots perfectly.
std::optional<std::string> doubt_target_size(const CalibrationJob& job) {
  constexpr double shortest_metres = 0.001, longest_metres = 10;
  const double length = job.source.target.gauge_length();
  const double metres = length * metres_per_unit(job.units).value_or(0);
  if (metres == 0 || (metres >= shortest_metres && metres <= longest_metres)) return std::nullopt;
  return fmt::format("the {} measures {:.4g} {}, so the job's `units` may be wrong.",
                     job.source.target.shape == Target::Shape::wand ? "wand" : "board's square",
                     length, job.units);
}

bool distorts(const Camera& camera) { return camera.lens.distorts(); }

}  // namespace

void report_calibration(const CalibrationJob& job, const Calibration& calibration,
                        const CalibrationQuality& quality, const Origin& origin,
                        Findings& findings) {
  const RigFit& fit = calibration.fit;
  CalibrationResult& result = findings.result.edit<CalibrationResult>();
  result = {.target = job.source.target.noun(),
            .rms_px = quality.rms_px,
            .noise_px = fit.noise_px,
            .units = job.units,
            .up = xyz_of(job.up),
            .frames = std::ssize(calibration.recording.frames),
            .frames_used = std::ssize(fit.placements),
            .still_dots = calibration.still_dots,
            .resting_frames = calibration.resting_frames,
            .distance_sigma_percent = 100 * calibration.distance_sigma,
            .origin = origin_name(job)};
  if (job.origin) result.origin_rms_px = origin.rms_px;
  if (!job.source.tables.empty()) result.first_pixel = job.source.convention().first_pixel;
  for (int index = 0; index < std::ssize(fit.cameras); ++index) {
    result.cameras.push_back(camera_result(calibration, quality.cameras[index], index));
  }
  findings.summary = fmt::format("{} of {} frames, {:.2f} px", fit.placements.size(),
                                 calibration.recording.frames.size(), quality.rms_px);
  if (quality.lengths.count > 0) {
    findings.error_units = shortened(point_error(calibration, quality, origin.tilt_sigma));
    result.free_rms_px = quality.free_rms_px;
    result.length = length_check(job.source.target, quality);
    findings.summary += fmt::format(" (lengths vary by {:.2f}%)", result.length->all.cv_percent);
  }
  findings.error_px = quality.rms_px;

  std::vector<std::string>& warnings = findings.warnings;
  std::ranges::move(calibration_warnings(calibration, quality), std::back_inserter(warnings));
  if (origin.warning) warnings.push_back(*origin.warning);
  if (const auto doubt = doubt_target_size(job)) warnings.push_back(*doubt);
  if (job.writes_dlt && std::ranges::any_of(fit.cameras, distorts)) {
    warnings.emplace_back(
        "the DLT coefficients describe no distortion, so they apply to undistorted pixels. With "
        "lens_terms = [\"focal\", \"centre\"] they apply to the pixels as recorded.");
  }
}

}  // namespace recto::calibration
