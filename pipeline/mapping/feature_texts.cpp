#include "pipeline/mapping/feature_texts.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "host/base/units.hpp"

namespace recto {
namespace {

int decimals_for(double metres_per_step, double metres) {
  return std::clamp(int(std::lround(std::log10(metres / metres_per_step))), 0, 9);
}

// At least three digits, however small it is.
std::string figure_text(double value, int decimals) {
  if (value > 1e-9) decimals = std::max(decimals, 2 - int(std::floor(std::log10(value))));
  return fmt::format("{:.{}f}", value, decimals);
}

int length_decimals(const std::string& units) {
  return decimals_for(1e-3, metres_per_unit(units).value_or(1));
}

}  // namespace

std::string length_text(double length, const std::string& units) {
  return figure_text(length, length_decimals(units)) + ' ' + units;
}

std::string area_text(double area, const std::string& units) {
  const double metres = metres_per_unit(units).value_or(1);
  return figure_text(area, decimals_for(1e-2, metres * metres)) + ' ' + units + "²";
}

std::string measurement_title(const MappedFeature& feature) {
  if (!feature.name.empty()) return feature.name;
  const char* noun = feature.shape == MappedFeature::Shape::pin    ? "Point "
                     : feature.shape == MappedFeature::Shape::area ? "Area "
                     : feature.rings[0].size() > 2                 ? "Line "
                                                                   : "Distance ";
  return noun + feature.id;
}

std::vector<std::string> figure_texts(const ShownFeature& shown, const std::string& units) {
  if (shown.feature.shape == MappedFeature::Shape::pin) {
    if (!shown.has_known_start) return {};
    const Eigen::Vector3d& at = shown.feature.rings[0][0];
    return {fmt::format("X {1:.{0}f}, Y {2:.{0}f}, Z {3:.{0}f}", length_decimals(units), at.x(),
                        at.y(), at.z())};
  }
  if (!shown.is_measured) return {};
  const Extent& extent = shown.extent;
  std::vector<std::string> texts{extent.area ? area_text(*extent.area, units)
                                             : length_text(extent.length, units)};
  if (shown.is_projected) texts[0] += " in projection";
  if (extent.length_in_space)
    texts.insert(texts.begin(), length_text(*extent.length_in_space, units) + " in space");
  if (extent.area_in_space)
    texts.push_back(area_text(*extent.area_in_space, units) + " on the surface");
  return texts;
}

std::string label_of(const ShownFeature& shown, const std::string& units) {
  const MappedFeature& feature = shown.feature;
  if (!feature.class_name.empty()) return feature.name;
  if (feature.shape == MappedFeature::Shape::pin) return measurement_title(feature);
  std::string text = feature.name.empty() ? "" : feature.name + ' ';
  if (!shown.is_measured) return text + '(' + shown.remarks[0] + ')';
  text += figure_texts(shown, units)[0];
  for (const std::string& remark : shown.remarks) text += ", " + remark;
  return text;
}

}  // namespace recto
