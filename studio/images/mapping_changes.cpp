#include "studio/images/mapping_changes.hpp"

#include <algorithm>

#include "host/base/error.hpp"
#include "host/base/text.hpp"
#include "pipeline/mapping/shown_mapping.hpp"
#include "studio/images/page_pixels.hpp"

namespace recto::studio {
namespace {

using FeatureShape = MappedFeature::Shape;

[[noreturn]] void refuse_change(const std::string& what) {
  throw Error("the mapping has no such " + what, "Reload the page.");
}

FeatureShape shape_called(const std::string& name) {
  for (const FeatureShape shape : {FeatureShape::pin, FeatureShape::line, FeatureShape::area}) {
    if (name == shape_name(shape)) return shape;
  }
  refuse_change("shape");
}

std::vector<Polyline> placed_rings(const Json& drawn, FeatureShape shape,
                                   const FinishedImage& image) {
  std::vector<PixelLine> rings;
  for (const Json& corners : drawn) {
    PixelLine& ring = rings.emplace_back();
    for (const Json& corner : corners) ring.push_back(from_page(corner.get<PagePixel>()));
    if (ring.empty()) refuse_change("shape");
  }
  if (rings.empty()) refuse_change("shape");
  return rings_in_space(image, rings, shape == FeatureShape::line);
}

// A corner that stays on its pixel keeps its coordinates, which may be from a better image. A
// feature that keeps none now belongs to this one.
void reshape_feature(MappedFeature& feature, const Json& drawn, const DrawnOn& on) {
  const std::shared_ptr<const FinishedImage> image = on.open();
  std::map<PagePixel, Eigen::Vector3d> old;
  for (const Polyline& ring : feature.rings) {
    for (const Eigen::Vector3d& corner : ring) old[to_page(image->pixel_of(corner))] = corner;
  }
  feature.rings = placed_rings(drawn, feature.shape, *image);
  bool keeps_any = false;
  for (Polyline& ring : feature.rings) {
    for (Eigen::Vector3d& corner : ring) {
      const auto found = old.find(to_page(image->pixel_of(corner)));
      if (found != old.end()) corner = found->second, keeps_any = true;
    }
  }
  if (keeps_any) return;
  feature.image = on.name;
  feature.facing = facing_of(*image, feature.rings[0]);
}

void change_feature(MappingFile& file, const std::string& id, const Json& change,
                    const DrawnOn& image) {
  const auto found = std::ranges::find(file.mapping().features, id, &MappedFeature::id);
  if (found == file.mapping().features.end()) refuse_change("feature");
  MappedFeature feature = *found;
  feature.name = change.value("name", feature.name);
  feature.class_name = change.value("class_name", feature.class_name);
  if (change.contains("rings")) reshape_feature(feature, change["rings"], image);
  file.put_feature(std::move(feature));
}

FeatureClass class_in(const Json& change) {
  const auto colour = parse_colour(change.at("colour").get<std::string>());
  if (!colour) refuse_change("colour");
  return {change.at("name").get<std::string>(), *colour};
}

void hand_features_over(MappingFile& file, const std::string& from, const std::string& to) {
  std::vector<MappedFeature> members = file.mapping().features;
  for (MappedFeature& feature : members) {
    if (feature.class_name != from) continue;
    feature.class_name = to;
    file.put_feature(std::move(feature));
  }
}

// With the images of its single photos.
void rename_image(MappingFile& file, const std::string& from, const std::string& to) {
  std::vector<MappedFeature> features = file.mapping().features;
  for (MappedFeature& feature : features) {
    const std::string image = composed(feature.image);
    if (image != from && !image.starts_with(from + '/')) continue;
    feature.image = to + image.substr(from.size());
    file.put_feature(std::move(feature));
  }
}

}  // namespace

MappedFeature drawn_feature(const Json& drawn, const DrawnOn& image) {
  MappedFeature feature{.shape = shape_called(drawn.at("shape").get<std::string>()),
                        .class_name = drawn.value("class_name", ""),
                        .image = image.name};
  if (!drawn.contains("positions")) {
    const std::shared_ptr<const FinishedImage> opened = image.open();
    feature.rings = placed_rings(drawn.at("rings"), feature.shape, *opened);
    feature.facing = facing_of(*opened, feature.rings[0]);
    return feature;
  }
  Polyline& line = feature.rings.emplace_back();
  for (const Json& position : drawn["positions"]) {
    line.emplace_back(position.get<std::array<double, 3>>().data());
  }
  return feature;
}

void change_mapping(MappingFile& file, const Json& change, const DrawnOn& image,
                    FeatureKeys& keys) {
  const auto text = [&](const char* key) { return change.at(key).get<std::string>(); };
  const auto id = [&] { return change.value("id", keys.id_of(text("key"))); };
  const std::string action = text("action");
  if (action == "add") return keys.add(file.put_feature(drawn_feature(change, image)), text("key"));
  if (action == "change") return change_feature(file, id(), change, image);
  if (action == "remove") return file.remove_feature(id());
  if (action == "rename_image") return rename_image(file, composed(image.name), text("name"));
  if (action == "add_class") return file.add_class(class_in(change));
  if (action == "change_class") {
    if (change.contains("place")) file.move_class(text("class_name"), change["place"]);
    return file.change_class(text("class_name"), class_in(change));
  }
  if (action != "remove_class") refuse_change("change");
  if (change.contains("to")) hand_features_over(file, text("class_name"), text("to"));
  file.remove_class(text("class_name"));
}

}  // namespace recto::studio
