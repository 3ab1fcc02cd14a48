// Cameras that were solved from a wand or a board.
#pragma once

#include <cstdint>

#include "pipeline/results/findings.hpp"

namespace recto {

struct LengthsResult {
  std::int64_t count = 0;
  double mean = 0, sd = 0, cv_percent = 0, worst_error = 0;
  std::optional<Xyz> centre;  // Of a region.
};

struct LengthCheckResult {
  double nominal = 0;
  LengthsResult all;
  std::optional<LengthsResult> unscreened;
  std::vector<LengthsResult> regions;
  std::vector<std::array<double, 4>> samples;  // The middle of each, and its error.
};

struct SolvedCameraResult {
  std::string name;
  double rms_px = 0, coverage = 0;
  std::int64_t dots = 0, used = 0;
  Xyz position{};
  double focal_px = 0;
  std::vector<std::string> lens_terms;
  std::array<int, 2> image_size{};
  std::vector<std::vector<int>> coverage_cells;
  std::vector<double> rotation;  // Row by row.
  std::optional<double> focal_sigma_px;
};

struct CalibrationResult {
  const char* target = "";
  double rms_px = 0, noise_px = 0;
  std::string units;
  Xyz up{};
  std::int64_t frames = 0, frames_used = 0, still_dots = 0, resting_frames = 0;
  double distance_sigma_percent = 0;
  const char* origin = "";
  std::optional<double> origin_rms_px;
  std::optional<int> first_pixel;
  std::vector<SolvedCameraResult> cameras;
  std::optional<double> free_rms_px;
  std::optional<LengthCheckResult> length;
};

}  // namespace recto
