// Cameras that were solved from a wand, a board or a scene.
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

struct LostFramesResult {
  std::int64_t frame = 0, count = 0;
};

// Of a camera's own recording of a board.
struct LensRecordingResult {
  std::int64_t frames_used = 0;
  double rms_px = 0, left_out_rms_px = 0, coverage = 0, focal_px = 0, focal_sigma_px = 0;
};

struct BackgroundResult {
  std::int64_t points = 0, used = 0;
  double rms_px = 0, left_out_rms_px = 0;
};

struct SolvedCameraResult {
  std::string name;
  double rms_px = 0, coverage = 0;
  std::int64_t dots = 0, used = 0;
  std::optional<Xyz> position;
  double focal_px = 0;
  std::vector<std::string> lens_terms;
  std::array<int, 2> image_size{};
  std::vector<std::vector<int>> coverage_cells;
  std::optional<std::vector<double>> rotation;  // Row by row.
  std::optional<double> focal_sigma_px;
  std::optional<double> rate_ratio, jitter_frames;
  std::optional<std::vector<LostFramesResult>> lost_frames;
  std::optional<LensRecordingResult> lens_recording;
};

struct CalibrationResult {
  const char* target = "";
  double rms_px = 0, noise_px = 0;
  std::string units;
  std::optional<Xyz> up;  // None for lenses alone.
  std::int64_t frames = 0, frames_used = 0, still_dots = 0, resting_frames = 0;
  double distance_sigma_percent = 0;
  const char* origin = "";
  std::optional<double> origin_rms_px;
  std::optional<int> first_pixel;
  std::vector<SolvedCameraResult> cameras;
  std::optional<double> free_rms_px;
  std::optional<LengthCheckResult> length;
  double left_out_rms_px = 0;
  std::vector<std::pair<std::string, double>> offsets_frames;  // Added to each camera's frames.
  std::optional<BackgroundResult> background;
  std::optional<double> gravity_percent;
};

}  // namespace recto
