// A mapping's figures in words, for sheets and drawings. They read as they do in the studio.
#pragma once

#include "pipeline/mapping/shown_mapping.hpp"

namespace recto {

// "1.204 m" and "2.31 m²", to about a millimetre and 0.01 m², and with three digits at least.
[[nodiscard]] std::string length_text(double length, const std::string& units);
[[nodiscard]] std::string area_text(double area, const std::string& units);

// Its name, or else one such as "Point 4".
[[nodiscard]] std::string measurement_title(const MappedFeature& feature);

// Those that are known, the main one first: "0.550 m in space", "0.533 m in projection".
[[nodiscard]] std::vector<std::string> figure_texts(const ShownFeature& shown,
                                                    const std::string& units);

// Its name; and for a measurement also its figure and remarks: "Door 1.204 m", "2.31 m²".
[[nodiscard]] std::string label_of(const ShownFeature& shown, const std::string& units);

}  // namespace recto
