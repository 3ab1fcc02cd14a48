// How good a calibration is, measured on its own recording. Lengths and errors are those that each
// frame would show if it had been left out of the adjustment.
#pragma once

#include <array>
#include <optional>
#include <vector>

#include "host/calibration/calibrate.hpp"
#include "kernels/shared/backend.hpp"

namespace recto::calibration {

inline constexpr int coverage_cells = 8;  // Across the image, and down it.

struct CameraQuality {
  int dots = 0;      // That could have been used: others saw the target too, or it is a board.
  int used = 0;      // Of those.
  int reversed = 0;  // Labelled views that fit only end for end.
  double rms_px = 0;
  std::array<std::array<int, coverage_cells>, coverage_cells> used_in_cell{};  // Row by row.
  double coverage = 0;  // The share of those cells that hold a used dot.
};

// Of lengths between markers that were triangulated each on its own.
struct LengthStatistics {
  int count = 0;
  double mean = 0, sd = 0;
  double worst_error = 0;  // Against the true length, without sign.
};

struct Length {
  Eigen::Vector3d middle;
  double value;
};

struct RegionLengths {
  Eigen::Vector3d centre;
  LengthStatistics lengths;
};

struct BackgroundQuality {
  int points = 0, used = 0;
  double rms_px = 0, left_out_rms_px = 0;
};

struct CalibrationQuality {
  std::vector<CameraQuality> cameras;
  double rms_px = 0;           // With the target rigid.
  double free_rms_px = 0;      // With each marker triangulated on its own.
  double left_out_rms_px = 0;  // With the target rigid.
  BackgroundQuality background;
  std::optional<double>
      scene_error;  // The RMS distance of a scene's points from their coordinates.
  LengthStatistics lengths;
  std::vector<Length> sampled_lengths;  // A few hundred of them, from all through the recording.
  // With every labelled dot as it stands, the wrong ones too.
  std::optional<LengthStatistics> unscreened_lengths;
  std::vector<RegionLengths> regions;  // The box of the volume, cut in three along each axis.
};

[[nodiscard]] CalibrationQuality measure_quality(Backend& backend, const Calibration& calibration);

// The RMS error of a point that the cameras triangulate in the recording's volume: from the spread
// of the lengths, the cameras' covariance and the tilt of the world about its origin, in radians.
// It needs some lengths.
[[nodiscard]] double point_error(const Calibration& calibration, const CalibrationQuality& quality,
                                 double tilt_sigma);

}  // namespace recto::calibration
