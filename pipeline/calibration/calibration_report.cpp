#include "pipeline/calibration/calibration_report.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "host/base/text.hpp"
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
  result.rotation.emplace();
  for (int element = 0; element < 9; ++element) {
    result.rotation->push_back(shortened(camera.camera_from_world(element / 3, element % 3)));
  }
  const LensTerms solved = calibration.fit.solved_terms[index];
  for (const LensTermGroup& group : lens_term_groups) {
    if ((solved & group.terms).any()) result.lens_terms.emplace_back(group.name);
  }
  if (solved.any()) result.focal_sigma_px = calibration.focal_sigmas_px[index];
  const CameraClock& clock = calibration.clocks[index];
  if (clock.drift != 0) result.rate_ratio = 1 - clock.drift;
  if (!clock.jitter.empty()) result.jitter_frames = shortened(clock.rms_jitter());
  if (!clock.steps.empty()) result.lost_frames.emplace();
  for (const CameraClock::Step& step : clock.steps) {
    const std::int64_t last_before = step.frame - 1 - std::llround(clock.lag_at(step.frame - 1));
    result.lost_frames->push_back({last_before + 1, step.lost_frames});
  }
  return result;
}

LensRecordingResult lens_result(const Calibration& lens, const CalibrationQuality& quality) {
  return {std::ssize(lens.fit.placements), quality.rms_px,
          quality.left_out_rms_px,         quality.cameras[0].coverage,
          lens.fit.cameras[0].lens.fx,     lens.focal_sigmas_px[0]};
}

void report_offsets(const Calibration& calibration, CalibrationResult& result, Findings& findings) {
  std::vector<std::string> moved;
  for (std::size_t index = 0; index < calibration.clocks.size(); ++index) {
    CameraClock clock = calibration.clocks[index];
    clock.jitter.clear();
    const std::string& name = calibration.fit.cameras[index].name;
    const double frames = clock.lag_at(calibration.recording.frames.front().number);
    result.offsets_frames.emplace_back(name, std::round(1e4 * frames) / 1e4 + 0.0);
    if (clock.is_in_step()) continue;
    moved.push_back(fmt::format("camera \"{}\" by {:+.2f} frames{}", name, frames,
                                clock.is_constant() ? "" : " at first"));
  }
  if (!moved.empty()) findings.summary += ", moved " + list_in_words(moved, "and", 3);
}

// The fall of a thrown object is a second measure of length, and of time.
void report_gravity(const CalibrationJob& job, const Origin& origin, CalibrationResult& result,
                    Findings& findings) {
  constexpr double standard_gravity = 9.80665, share_of_drag = 0.02;
  const std::optional<double> metres = metres_per_unit(job.units);
  if (!origin.gravity || !job.origin->rate_hz || !metres) return;
  const double scale = *metres * std::pow(*job.origin->rate_hz, 2) / standard_gravity;
  const double share = scale * *origin.gravity;
  result.gravity_percent = shortened(100 * share);
  if (std::abs(share - 1) < share_of_drag + 3 * scale * origin.gravity_sigma) return;
  findings.warnings.push_back(fmt::format(
      "the thrown object falls at {:.1f}% of gravity. Check the {}'s size, the job's `units` and "
      "the `rate`, and that the object is dense.",
      100 * share, job.source.target.noun()));
}

const char* origin_name(const CalibrationJob& job) {
  if (job.source.target.shape == Target::Shape::scene) return "scene";
  if (!job.origin) return "volume";
  if (job.origin->kind == OriginKind::plumb_line) return "plumb-line";
  if (job.origin->kind == OriginKind::thrown) return "thrown";
  return job.origin->recording.target.shape == Target::Shape::frame ? "frame"
                                                                    : job.source.target.noun();
}

// Millimetres taken for metres, or the reverse, fit the dots perfectly.
std::optional<std::string> doubt_target_size(const CalibrationJob& job) {
  constexpr double shortest_metres = 0.001, longest_metres = 10;
  if (job.source.target.gauges.empty()) return std::nullopt;
  const double length = job.source.target.gauge_length();
  const double metres = length * metres_per_unit(job.units).value_or(0);
  if (metres == 0 || (metres >= shortest_metres && metres <= longest_metres)) return std::nullopt;
  return fmt::format("the {} measures {:.4g} {}, so the job's `units` may be wrong.",
                     job.source.target.shape == Target::Shape::wand ? "wand" : "board's square",
                     length, job.units);
}

bool distorts(const Camera& camera) { return camera.lens.distorts(); }

}  // namespace

void report_lenses(const CalibrationJob& job, std::span<const Calibration> lenses, Backend& backend,
                   Findings& findings) {
  CalibrationResult& result = findings.result.edit<CalibrationResult>();
  result = {.target = "board", .units = job.units, .origin = "none"};
  const auto pool = [&](double& rms, double one) {
    rms = std::hypot(rms, one / std::sqrt(lenses.size()));
  };
  for (const Calibration& lens : lenses) {
    const CalibrationQuality quality = measure_quality(backend, lens);
    SolvedCameraResult& camera =
        result.cameras.emplace_back(camera_result(lens, quality.cameras[0], 0));
    camera.position.reset(), camera.rotation.reset();
    camera.lens_recording = lens_result(lens, quality);
    result.frames += std::ssize(lens.recording.frames);
    result.frames_used += std::ssize(lens.fit.placements);
    result.resting_frames += lens.resting_frames;
    pool(result.rms_px, quality.rms_px), pool(result.noise_px, lens.fit.noise_px);
    pool(result.left_out_rms_px, quality.left_out_rms_px);
    std::ranges::move(lens_warnings(lens, quality), std::back_inserter(findings.warnings));
  }
  findings.error_px = result.left_out_rms_px;
  findings.summary = fmt::format("lenses from {} of {} views, {:.2f} px", result.frames_used,
                                 result.frames, result.rms_px);
}

void report_calibration(const CalibrationJob& job, const Calibration& calibration,
                        const Origin& origin, std::span<const Calibration> lenses, Backend& backend,
                        Findings& findings) {
  const CalibrationQuality quality = measure_quality(backend, calibration);
  const bool is_scene = job.source.target.shape == Target::Shape::scene;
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
            .origin = origin_name(job),
            .left_out_rms_px = quality.left_out_rms_px};
  if (const BackgroundQuality& own = quality.background; job.background_source) {
    result.background = {own.points, own.used, own.rms_px, own.left_out_rms_px};
    if (own.points == 0)
      findings.warnings.emplace_back("no background point was seen by two cameras.");
  }
  if (job.origin) result.origin_rms_px = origin.rms_px;
  if (!job.source.tables.empty()) result.first_pixel = job.source.convention().first_pixel;
  for (int index = 0; index < std::ssize(fit.cameras); ++index) {
    result.cameras.push_back(camera_result(calibration, quality.cameras[index], index));
  }
  for (std::size_t index = 0; index < lenses.size(); ++index) {
    const CalibrationQuality own = measure_quality(backend, lenses[index]);
    result.cameras[index].lens_recording = lens_result(lenses[index], own);
    std::ranges::move(lens_warnings(lenses[index], own), std::back_inserter(findings.warnings));
  }
  findings.summary = fmt::format("{} of {} {}, {:.2f} px", fit.placements.size(),
                                 calibration.recording.frames.size(),
                                 is_scene ? "points" : "frames", quality.rms_px);
  if (quality.scene_error) findings.error_units = shortened(*quality.scene_error);
  if (quality.lengths.count > 0) {
    findings.error_units = shortened(point_error(calibration, quality, origin.tilt_sigma));
    result.free_rms_px = quality.free_rms_px;
    result.length = length_check(job.source.target, quality);
    findings.summary += fmt::format(" (lengths vary by {:.2f}%)", result.length->all.cv_percent);
  }
  findings.error_px = quality.left_out_rms_px;
  if (!is_scene) report_offsets(calibration, result, findings);
  report_gravity(job, origin, result, findings);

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
