// Spots, features and their figures as the page reads them.
#pragma once

#include "host/io/mapping/mapping.hpp"
#include "pipeline/elements/finished_image.hpp"
#include "studio/http.hpp"
#include "studio/images/feature_keys.hpp"

namespace recto::studio {

[[nodiscard]] Reply spot_answer(const Spot& spot);

// Of a feature that is still being drawn.
[[nodiscard]] Reply figures_answer(const MappedFeature& feature, const FinishedImage& image);

// All that the image of the item `name` shows.
[[nodiscard]] Reply mapping_answer(const Mapping& mapping, const FinishedImage& image,
                                   const std::string& name, const FeatureKeys& keys);

// Those that were taken on no image, but in the 3D view.
[[nodiscard]] Reply measurements_answer(const Mapping& mapping, const FeatureKeys& keys);

}  // namespace recto::studio
