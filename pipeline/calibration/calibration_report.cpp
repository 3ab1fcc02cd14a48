#include "pipeline/calibration/calibration_report.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "host/base/units.hpp"
#include "host/calibration/diagnosis.hpp"
#include "pipeline/json/json.hpp"

namespace recto::calibration {
namespace {

double rounded(double value) { return std::stod(fmt::format("{:.6g}", value)); }

Json point_json(const Eigen::Vector3d& point) {
  return {rounded(point.x()), rounded(point.y()), rounded(point.z())};
}

double cv_percent(const LengthStatistics& lengths) { return 100 * lengths.sd / lengths.mean; }

Json lengths_json(const LengthStatistics& lengths) {
  return {{"count", lengths.count},
          {"mean", lengths.mean},
          {"sd", lengths.sd},
          {"cv_percent", cv_percent(lengths)},
          {"worst_error", lengths.worst_error}};
}

Json length_check_json(const Target& target, const CalibrationQuality& quality) {
  Json check{{"nominal", target.gauge_length()}};
  check.update(lengths_json(quality.lengths));
  if (quality.unscreened_lengths) check["unscreened"] = lengths_json(*quality.unscreened_lengths);
  check["regions"] = Json::array();
  for (const RegionLengths& region : quality.regions) {
    check["regions"].push_back(lengths_json(region.lengths));
    check["regions"].back()["centre"] = point_json(region.centre);
  }
  for (const Length& length : quality.sampled_lengths) {
    check["samples"].push_back(point_json(length.middle));
    check["samples"].back().push_back(rounded(length.value - target.gauge_length()));
  }
  return check;
}

Json camera_json(const Calibration& calibration, const CameraQuality& quality, int index) {
  const Camera& camera = calibration.fit.cameras[index];
  Json fields{{"name", camera.name},          {"rms_px", quality.rms_px},
              {"coverage", quality.coverage}, {"dots", quality.dots},
              {"used", quality.used},         {"position", point_json(position_of(camera))},
              {"focal_px", camera.lens.fx},   {"lens_terms", Json::array()}};
  fields["image_size"] = {camera.width_px, camera.height_px};
  fields["coverage_cells"] = quality.used_in_cell;
  for (int element = 0; element < 9; ++element) {
    fields["rotation"].push_back(rounded(camera.camera_from_world(element / 3, element % 3)));
  }
  const LensTerms solved = calibration.fit.solved_terms[index];
  for (const LensTermGroup& group : lens_term_groups) {
    if ((solved & group.terms).any()) fields["lens_terms"].push_back(group.name);
  }
  if (solved.any()) fields["focal_sigma_px"] = calibration.lens_sigmas[index][0];
  return fields;
}

const char* origin_name(const CalibrationJob& job) {
  if (!job.origin) return "volume";
  return job.origin->target.shape == Target::Shape::frame ? "frame" : job.target.noun();
}

// Millimetres taken for metres, or the reverse, fit the dots perfectly.
std::optional<std::string> doubt_target_size(const CalibrationJob& job) {
  constexpr double shortest_metres = 0.001, longest_metres = 10;
  const double length = job.target.gauge_length();
  const double metres = length * metres_per_unit(job.units).value_or(0);
  if (metres == 0 || (metres >= shortest_metres && metres <= longest_metres)) return std::nullopt;
  return fmt::format("the {} measures {:.4g} {}, so the job's `units` may be wrong.",
                     job.target.shape == Target::Shape::wand ? "wand" : "board's square", length,
                     job.units);
}

bool distorts(const Camera& camera) { return camera.lens.distorts(); }

}  // namespace

void report_calibration(const CalibrationJob& job, const Calibration& calibration,
                        const CalibrationQuality& quality, const Origin& origin,
                        Findings& findings) {
  const RigFit& fit = calibration.fit;
  Json fields{{"target", job.target.noun()},
              {"rms_px", quality.rms_px},
              {"noise_px", fit.noise_px},
              {"units", job.units},
              {"up", point_json(job.up)},
              {"frames", calibration.recording.frames.size()},
              {"frames_used", fit.placements.size()},
              {"still_dots", calibration.still_dots},
              {"resting_frames", calibration.resting_frames},
              {"distance_sigma_percent", 100 * calibration.distance_sigma},
              {"origin", origin_name(job)}};
  if (job.origin) fields["origin_rms_px"] = origin.rms_px;
  if (!job.source.tables.empty()) fields["first_pixel"] = job.source.convention().first_pixel;
  for (int index = 0; index < std::ssize(fit.cameras); ++index) {
    fields["cameras"].push_back(camera_json(calibration, quality.cameras[index], index));
  }
  findings.summary = fmt::format("{} of {} frames, {:.2f} px", fit.placements.size(),
                                 calibration.recording.frames.size(), quality.rms_px);
  if (quality.lengths.count > 0) {
    findings.error_units = rounded(point_error(calibration, quality, origin.tilt_sigma));
    fields["free_rms_px"] = quality.free_rms_px;
    fields["length"] = length_check_json(job.target, quality);
    findings.summary += fmt::format(" (lengths vary by {:.2f}%)", cv_percent(quality.lengths));
  }
  findings.fields = to_text(fields);
  findings.error_px = quality.rms_px;

  std::vector<std::string> warnings = calibration_warnings(calibration, quality);
  if (origin.warning) warnings.push_back(*origin.warning);
  if (const auto doubt = doubt_target_size(job)) warnings.push_back(*doubt);
  if (job.writes_dlt && std::ranges::any_of(fit.cameras, distorts)) {
    warnings.emplace_back(
        "the DLT coefficients describe no distortion, so they apply to undistorted pixels. With "
        "lens_terms = [\"focal\", \"centre\"] they apply to the pixels as recorded.");
  }
  // After a GPU's failure the report is made a second time.
  for (std::string& warning : warnings) {
    if (std::ranges::count(findings.warnings, warning) == 0) {
      findings.warnings.push_back(std::move(warning));
    }
  }
}

}  // namespace recto::calibration
