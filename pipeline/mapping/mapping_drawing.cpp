#include "pipeline/mapping/mapping_drawing.hpp"

#include <Eigen/Geometry>
#include <algorithm>
#include <utility>

#include "pipeline/mapping/feature_shapes.hpp"
#include "pipeline/mapping/feature_texts.hpp"
#include "pipeline/render/flat_drawing.hpp"

namespace recto {
namespace {

double letter_height_on(const FinishedImage& image) {
  return drawing_letter_height(
      image.pixel_size.cwiseProduct(Eigen::Vector2d(image.width, image.height)));
}

template <typename Line>
Line closed_if_area(Line line, const MappedFeature& feature) {
  if (feature.shape == MappedFeature::Shape::area) line.push_back(line.front());
  return line;
}

// The direction in which the image's columns count up.
Eigen::Vector3d rightwards_at(const FinishedImage& image, const Eigen::Vector3d& point) {
  const double step = 1e-3 * image.pixel_size.x();
  Eigen::Vector3d slope;
  for (int i = 0; i < 3; ++i)
    slope[i] =
        (image.pixel_of(point + step * Eigen::Vector3d::Unit(i)) - image.pixel_of(point)).x();
  return slope.normalized();
}

// A hatch is flat, so one that is not would leave its outline.
std::optional<Eigen::Vector3d> normal_if_flat(std::span<const Polyline> rings, double tolerance) {
  const Eigen::Vector3d normal = area_normal(rings[0]).normalized();
  for (const Polyline& ring : rings) {
    for (const Eigen::Vector3d& corner : ring) {
      if (std::abs(normal.dot(corner - rings[0][0])) > tolerance) return std::nullopt;
    }
  }
  return normal.isZero() ? std::nullopt : std::optional(normal);
}

}  // namespace

MappingDrawing::MappingDrawing(std::span<const FeatureClass> classes, std::string units)
    : units_(std::move(units)) {
  for (const FeatureClass& one : classes)
    layers_.push_back({.name = one.name, .colour = one.colour});
  layers_.push_back({.name = "Measurements", .colour = measurement_colour});
}

void MappingDrawing::add_flat(const ShownFeature& shown, const FinishedImage& image) {
  if (shown.crosses_seam) return;
  const auto flat = [&](const Eigen::Vector2d& px) {
    const Eigen::Vector2d at = image.layout.flat_from_pixel * px.homogeneous();
    return Eigen::Vector3d(at.x(), at.y(), 0);
  };
  std::vector<Polyline> lines;
  for (const PixelLine& ring : shown.rings) {
    std::ranges::transform(closed_if_area(ring, shown.feature),
                           std::back_inserter(lines.emplace_back()), flat);
  }
  add(shown.feature, std::move(lines),
      {label_of(shown, units_), flat(shown.label_px), letter_height_on(image)},
      shown.extent.area ? std::optional<Eigen::Vector3d>({0, 0, 1}) : std::nullopt);
}

void MappingDrawing::add_in_space(const ShownFeature& shown, const FinishedImage& image) {
  const MappedFeature& feature = shown.feature;
  const bool follows = shown.is_measured && !shown.is_off_surface;
  const bool is_pin = feature.shape == MappedFeature::Shape::pin;
  std::vector<Polyline> lines;
  for (std::size_t i = 0; i < feature.rings.size(); ++i) {
    lines.push_back(follows && !is_pin ? image.draped(closed_if_area(shown.rings[i], feature))
                                       : closed_if_area(feature.rings[i], feature));
    if (follows) borrow_depths(image, lines.back());
  }
  const Spot spot = image.spot_at(shown.label_px);
  const Eigen::Vector3d at = follows && !is_pin && spot.is_known() ? spot.position : lines[0][0];
  const std::optional<Eigen::Vector3d> normal =
      shown.extent.area ? normal_if_flat(lines, image.pixel_size.maxCoeff()) : std::nullopt;
  add(feature, std::move(lines),
      {.text = label_of(shown, units_),
       .at = at,
       .height = letter_height_on(image),
       .right = rightwards_at(image, at),
       .to_viewer = spot.normal},
      normal);
}

void MappingDrawing::add_unplaced(const MappedFeature& feature, double letter_height) {
  std::vector<Polyline> lines;
  for (const Polyline& ring : feature.rings) lines.push_back(closed_if_area(ring, feature));
  add(feature, std::move(lines), {feature.name, feature.rings[0][0], letter_height}, {});
}

void MappingDrawing::add(const MappedFeature& feature, std::vector<Polyline> lines, DxfLabel label,
                         std::optional<Eigen::Vector3d> hatch_normal) {
  // A measurement finds no class, and ends on the last layer.
  const auto layer =
      std::ranges::find(layers_.begin(), layers_.end() - 1, feature.class_name, &DxfLayer::name);
  if (hatch_normal && !feature.class_name.empty()) {
    // Classes differ in direction too, for plots without colour.
    constexpr std::array<double, 6> angles_deg{45, 135, 0, 90, 20, 160};
    const double breadth = std::sqrt(area_normal(lines[0]).norm());
    DxfHatch hatch{lines, std::max(label.height / 20, std::min(label.height, breadth / 6)),
                   angles_deg[(layer - layers_.begin()) % angles_deg.size()], *hatch_normal};
    for (Polyline& ring : hatch.rings) ring.pop_back();
    layer->hatches.push_back(std::move(hatch));
  }
  const Eigen::Vector3d up = label.to_viewer.cross(label.right);
  if (feature.shape == MappedFeature::Shape::pin) {
    layer->pins.push_back({lines[0][0], label.height / 2, label.to_viewer});
    label.at += label.height * (label.right - up / 2);
  } else {
    std::ranges::move(lines, std::back_inserter(layer->lines));
    label.is_centred = true;
    if (feature.shape == MappedFeature::Shape::line) label.at += label.height * up;
  }
  if (!label.text.empty()) layer->labels.push_back(std::move(label));
}

// Names could not be read on a hatch of their own colour, so they get layers without one.
std::vector<DxfLayer> MappingDrawing::all_layers() const {
  std::vector<DxfLayer> layers = layers_;
  for (std::size_t i = 0; i + 1 < layers_.size(); ++i) {
    if (layers[i].labels.empty()) continue;
    layers.push_back(
        {.name = layers[i].name + " names", .labels = std::exchange(layers[i].labels, {})});
  }
  return layers;
}

}  // namespace recto
