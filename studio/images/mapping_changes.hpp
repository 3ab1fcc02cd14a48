// The page's changes of a mapping.
#pragma once

#include <functional>

#include "host/io/mapping/mapping_file.hpp"
#include "pipeline/elements/finished_image.hpp"
#include "pipeline/json/json.hpp"
#include "studio/images/feature_keys.hpp"

namespace recto::studio {

// The item that a change was made on. Its image is opened only for a change that has pixels.
struct DrawnOn {
  std::string name;
  std::function<std::shared_ptr<const FinishedImage>()> open;
};

// From a `shape` and its `rings` of pixels; or, in the 3D view, its `positions`.
[[nodiscard]] MappedFeature drawn_feature(const Json& drawn, const DrawnOn& image);

void change_mapping(MappingFile& file, const Json& change, const DrawnOn& image, FeatureKeys& keys);

}  // namespace recto::studio
