// Photos that were oriented together.
#pragma once

#include <utility>

#include "pipeline/results/findings.hpp"

namespace recto {

struct BlockCameraResult {
  std::string name;
  Xyz position{}, sigma{};
  double turn_sigma_deg = NAN, error_units = NAN, rms_px = NAN;
  int ties = 0, marks = 0, lens = 0;
  double focal_px = 0;
  std::array<int, 2> image_size{};
  std::vector<double> rotation;  // Row by row.
};

struct BlockLensResult {
  std::string camera;
  int photos = 0;
  // Under the names that cameras.json gives them. Only those that were solved have a sigma.
  std::vector<std::pair<const char*, double>> terms, sigmas;
};

struct BlockPointResult {
  std::string id;
  const char* role = "";
  bool used = false;
  int marks = 0;
  Xyz position{}, error{};  // Where the photos put it, less where the survey does.
  double error_units = NAN, error_px = NAN;
};

struct BlockDistanceResult {
  std::array<std::string, 2> points;
  double length = 0, error_units = 0;
  bool used = false;
};

struct BlockResult {
  int photos = 0, oriented = 0, ties = 0;
  double tie_rms_px = NAN, sigma0_px = NAN, mark_sigma_px = NAN;
  double control_rms_units = NAN, check_rms_units = NAN, control_rms_px = NAN, check_rms_px = NAN;
  std::string units;
  const char* frame = "";
  Xyz up{};
  std::vector<std::string> not_oriented, blunders;
  std::vector<BlockCameraResult> cameras;
  std::vector<BlockLensResult> lenses;
  std::vector<BlockPointResult> points;  // The worst first.
  std::vector<BlockDistanceResult> distances;
  std::vector<std::array<int, 3>> links;  // Two places in `cameras`, and the ties that they share.
};

}  // namespace recto
