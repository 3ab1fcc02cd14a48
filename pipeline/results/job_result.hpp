// What the report says of the job as a whole, as planned.
#pragma once

#include <utility>

#include "pipeline/results/photo_result.hpp"
#include "pipeline/results/surface_result.hpp"

namespace recto {

struct JobFileResult {
  std::string file, folder, units;
};

struct SurveyPointResult {
  std::string id;
  const char* role = "";
  bool used = false;
  double distance_units = 0;
};

struct SurveyedPlaneResult {
  std::string name;
  const char* kind = "plane";
  PlaneResult plane;
  std::optional<double> pixel_size;
  std::optional<int> width, height;
  std::vector<SurveyPointResult> points;
};

struct LensUseResult {
  std::string camera;
  int photos = 0;
  LensResult lens;
  std::vector<std::pair<const char*, double>> left_out_rms_px;  // By the model that was tried.
};

struct JobResult {
  std::optional<JobFileResult> job;
  std::optional<std::vector<LensUseResult>> lenses;
  std::optional<std::vector<SurveyedPlaneResult>> surfaces;
  std::optional<std::vector<std::string>> not_used;  // The photos that nothing places.
};

}  // namespace recto
