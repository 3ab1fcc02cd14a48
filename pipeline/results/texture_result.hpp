// How good a picture of many photos is: what it covers and resolves, and what its seams show.
#pragma once

#include <cstddef>

#include "pipeline/results/findings.hpp"

namespace recto {

// Where there are no values, the report has null.
struct SpreadResult {
  double median = 0, p95 = 0;
};

struct SeamsResult {
  std::optional<SpreadResult> brightness_step, brightness_step_unequalised, misregistration_units;
  std::size_t patches_tried = 0, patches_matched = 0;
};

struct SourceResult {
  std::string photo;
  double share = 0, outvoted_share = 0;
  bool occlusion_tested = false;
  std::string map_colour;
  std::optional<Xyz> gain;
};

struct DisplacementResult {
  std::optional<SpreadResult> displacement_units;
  int tried = 0, matched = 0;
};

// Those of its photos, by their shares.
struct SharedErrors {
  double check_rms_px = NAN, check_rms_units = NAN, check_rms_share = NAN;
  std::optional<double> checked_share;
};

struct TextureResult {
  double coverage = 0;
  std::optional<SpreadResult> resolution_units;
  SeamsResult seams;
  std::vector<SourceResult> sources;
  // The image of a single photo has neither, and keeps that photo's figures.
  std::optional<DisplacementResult> displacement;
  std::optional<SharedErrors> fit;
};

}  // namespace recto
