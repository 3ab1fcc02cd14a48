// The quantities of a whole mapping, in which each feature counts once.
#pragma once

#include "pipeline/mapping/shown_mapping.hpp"
#include "pipeline/results/mapping_result.hpp"

namespace recto {

class MappingTables {
 public:
  // Each feature is as measured on the one image that it counts for. `overlaps` has an area for
  // each class.
  MappingTables(std::span<const ShownFeature> features, std::span<const FeatureClass> classes,
                std::span<const double> overlaps, const std::string& units);

  std::string classes_csv, features_csv;
  std::vector<MappedClassResult> totals;
};

}  // namespace recto
