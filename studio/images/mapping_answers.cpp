#include "studio/images/mapping_answers.hpp"

#include <algorithm>

#include "pipeline/json/writer.hpp"
#include "pipeline/mapping/shown_mapping.hpp"
#include "studio/images/page_pixels.hpp"

namespace recto::studio {
namespace {

constexpr std::size_t offered_colours = 10;

StoredJson spot_json(const Spot& spot) {
  const std::array bases{"empty", "guessed", "filled", "measured"};
  JsonObject out;
  out.add("basis", bases.at(std::size_t(spot.basis)));
  if (spot.is_known()) {
    JSON_MEMBERS(out, spot, position, height, sigma);
  }
  return {out.text()};
}

StoredJson figures_json(const ShownFeature& shown, const FinishedImage& image) {
  JsonObject out;
  if (shown.feature.shape == MappedFeature::Shape::pin) {
    Spot spot = image.spot_at(shown.label_px);
    spot.position = shown.feature.rings[0][0];
    out.add("spot", spot_json(spot));
  } else if (shown.is_measured) {
    JSON_MEMBERS(out, shown.extent, length, area, length_in_space, area_in_space, step);
    JSON_MEMBERS(out, shown, length_sigma, area_sigma, is_projected);
  }
  return {out.add_if_any("remarks", shown.remarks).text()};
}

JsonObject feature_json(const MappedFeature& feature, std::span<const PixelLine> rings,
                        const FeatureKeys& keys) {
  std::vector<std::vector<PagePixel>> on_page;
  for (const PixelLine& ring : rings) {
    std::ranges::transform(ring, std::back_inserter(on_page.emplace_back()), to_page);
  }
  JsonObject out;
  JSON_MEMBERS(out, feature, id, name, class_name);
  out.add("key", keys.key_of(feature.id)).add("shape", shape_name(feature.shape));
  out.add("rings", on_page);
  return out;
}

std::vector<StoredJson> classes_json(const Mapping& mapping, std::span<const ClassTotal> totals) {
  std::map<std::string, int> counts;
  for (const MappedFeature& feature : mapping.features) ++counts[feature.class_name];
  std::vector<StoredJson> classes;
  for (const auto& [name, colour] : mapping.classes) {
    JsonObject out;
    out.add("name", name).add("colour", colour_text(colour)).add("count", counts[name]);
    const auto total =
        std::ranges::find(totals, name, [](const ClassTotal& own) { return own.of.name; });
    if (total != totals.end()) {
      out.add("total", [&](JsonObject& sums) {
        JSON_MEMBERS(sums, *total, pins, lines, areas, length, area, overlap, unmeasured);
        JSON_MEMBERS(sums, *total, across_a_step, partly_empty);
      });
    }
    classes.push_back({out.text()});
  }
  return classes;
}

Reply features_reply(const std::vector<StoredJson>& features,
                     const std::vector<StoredJson>& classes, bool has_depth) {
  std::vector<std::string> palette;
  for (std::size_t i = 0; i < offered_colours; ++i)
    palette.push_back(colour_text(palette_colour(i)));
  JsonObject out;
  out.add("features", features).add("classes", classes).add("has_depth", has_depth);
  out.add("palette", palette).add("measurement_colour", colour_text(measurement_colour));
  return {"application/json", out.text()};
}

}  // namespace

Reply spot_answer(const Spot& spot) { return {"application/json", spot_json(spot).text}; }

Reply figures_answer(const MappedFeature& feature, const FinishedImage& image) {
  const ShownMapping shown = show_mapping({.features = {feature}}, image, feature.image);
  return {"application/json", figures_json(shown.features.at(0), image).text};
}

Reply mapping_answer(const Mapping& mapping, const FinishedImage& image, const std::string& name,
                     const FeatureKeys& keys) {
  const ShownMapping all = show_mapping(mapping, image, name);
  std::vector<StoredJson> features;
  for (const ShownFeature& shown : all.features) {
    const auto rings = std::span(shown.rings).first(shown.crosses_seam ? 0 : shown.rings.size());
    JsonObject out = feature_json(shown.feature, rings, keys);
    out.add("label_at", to_page(shown.label_px)).add("figures", figures_json(shown, image));
    if (!shown.is_own) out.add_if_any("drawn_on", shown.feature.image);
    features.push_back({out.text()});
  }
  return features_reply(features, classes_json(mapping, all.totals), image.has_depth);
}

Reply measurements_answer(const Mapping& mapping, const FeatureKeys& keys) {
  std::vector<StoredJson> features;
  for (const MappedFeature& feature : mapping.features) {
    const bool is_area = feature.shape == MappedFeature::Shape::area;
    if (is_area || !feature.image.empty() || !feature.class_name.empty()) continue;
    const Polyline& corners = feature.rings[0];
    double length = 0;
    for (std::size_t i = 1; i < corners.size(); ++i) length += (corners[i] - corners[i - 1]).norm();
    const auto figures = [&](JsonObject& out) {
      corners.size() > 1 ? out.add("length", length)
                         : out.add("spot", spot_json({Spot::Basis::measured, corners[0]}));
    };
    features.push_back(
        {feature_json(feature, {}, keys).add("positions", corners).add("figures", figures).text()});
  }
  return features_reply(features, {}, false);
}

}  // namespace recto::studio
