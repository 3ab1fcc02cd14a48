// The quantities of a whole mapping, in which each feature counts once.
#pragma once

#include "pipeline/mapping/shown_mapping.hpp"
#include "pipeline/results/mapping_result.hpp"

namespace recto {

// A feature, as measured on the one image that it counts for.
struct CountedFeature {
  ShownFeature shown;
  bool is_in_projection = false;  // Its image is a view or a relief.
  bool has_known_start = true;    // Its first corner is a coordinate to quote.
};

class MappingTables {
 public:
  // `overlaps` has an area for each class.
  MappingTables(std::span<const CountedFeature> features, std::span<const FeatureClass> classes,
                std::span<const double> overlaps, const std::string& units);

  std::string classes_csv, features_csv;
  std::vector<MappedClassResult> totals;
};

}  // namespace recto
