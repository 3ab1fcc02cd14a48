// How much of each class is mapped. Each feature is counted once, on the image it was drawn on.
#pragma once

#include "pipeline/results/findings.hpp"

namespace recto {

struct MappedClassResult {
  std::string name, colour;  // "#d62728".
  int pins = 0, lines = 0, areas = 0;
  double length_units = 0, area_units2 = 0;  // Of its lines, and of its areas.
  double length_sigma_units = NAN, area_sigma_units2 = NAN;
  int unmeasured = 0;  // Lines and areas that add nothing to those.
  int in_projection = 0, across_a_step = 0, partly_empty = 0;  // Of the others.
};

struct MappingResult {
  std::string mapping;  // The file's name.
  std::string units;
  int features = 0, measurements = 0;  // In classes, and without one.
  std::vector<std::string> images;     // The items that get a layer.
  std::vector<MappedClassResult> classes;
};

}  // namespace recto
