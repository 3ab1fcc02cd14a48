// One photo on one surface, however it was placed there.
#pragma once

#include "kernels/shared/lens.hpp"
#include "pipeline/results/findings.hpp"

namespace recto {

struct TextureResult;

// Each is not a number where there are no such marks.
struct FitErrors {
  double control_rms_px = NAN, check_rms_px = NAN, control_rms_units = NAN, check_rms_units = NAN;
};

struct MarkResult {
  std::string id;
  bool is_control = false, used = false;  // A control mark that is not used is a blunder.
  double x_px = 0, y_px = 0, dx_px = 0, dy_px = 0, residual_units = 0;
  std::optional<bool> on_surface;
};

// What the marks could have shown of the fit's error.
struct ReliabilityResult {
  bool is_checked = false;
  double hidden_mark_units = NAN, hidden_lens_units = NAN;
};

struct LensResult {
  const char* model = "none";
  std::optional<Lens<double>> terms;
  std::optional<std::string> reason;
};

struct CameraResult {
  const char* oriented_by = "";
  Xyz centre{};
  std::optional<std::string> lens_model;
  Lens<double> lens;
};

struct AlignmentResult {
  std::string reference;
  int patches = 0;
  double matched_share = 0, rms_px = 0, sigma_px = 0, error_units = 0;
  // These two are not written: over all the surface, and of the reference itself.
  double surface_sigma_px = 0, reference_error_units = 0;
};

struct TapedDistanceResult {
  std::array<std::string, 2> points;
  double length = 0, error_units = 0;
};

struct ProportionsResult {
  const char* proportions = "";
  double proportion_error = 0;
  std::vector<double> distance_residuals;
  std::vector<TapedDistanceResult> distances;  // Those that the photo has marks of.
};

enum class PlacedBy { marks, camera, target, alignment, rectangle, lines, block };

// How a photo was placed on a plane.
struct PlacingResult {
  PlacedBy placed_by = PlacedBy::marks;
  std::shared_ptr<const AlignmentResult> alignment;
  std::shared_ptr<const ProportionsResult> proportions;
};

struct PhotoResult {
  std::optional<std::string> surface;
  std::string photo;
  FitErrors errors;
  std::optional<std::array<int, 2>> photo_size;
  std::optional<int> orientation;

  // Of a photo that has a fit.
  std::optional<double> check_rms_share;
  std::optional<ReliabilityResult> reliability;
  std::optional<std::vector<MarkResult>> points;
  std::optional<LensResult> lens;  // On a plane.
  std::optional<PlacingResult> placing;
  std::shared_ptr<const CameraResult> camera;  // In space.

  // What the work finds.
  std::optional<double> hidden_share;
  bool black_border = false;
  std::shared_ptr<const TextureResult> texture;
};

}  // namespace recto
