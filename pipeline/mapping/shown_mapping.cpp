#include "pipeline/mapping/shown_mapping.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "host/base/stop.hpp"
#include "host/base/text.hpp"
#include "host/geometry/polygon.hpp"
#include "pipeline/mapping/feature_shapes.hpp"

namespace recto {
namespace {

using Shape = MappedFeature::Shape;

// In its image a feature has at least this share of its size in space, or it is seen from its edge.
constexpr double least_facing_share = 0.2;

std::vector<PixelLine> rings_in_pixels(const FinishedImage& image, const MappedFeature& feature) {
  std::vector<PixelLine> rings;
  for (const Polyline& ring : feature.rings) {
    PixelLine& pixels = rings.emplace_back();
    for (const Eigen::Vector3d& corner : ring) pixels.push_back(image.pixel_of(corner));
  }
  return rings;
}

// How far the straight way between two points strays from that between their pixels, as a share of
// the latter. It is a third or more if they go round an unrolled surface on different sides.
double bow_of(const FinishedImage& image, const Eigen::Vector3d& from, const Eigen::Vector3d& to) {
  if (image.layout.kind != FlatLayout::Kind::unrolled) return 0;
  const Eigen::Vector2d start = image.pixel_of(from), along = image.pixel_of(to) - start;
  const Eigen::Vector2d bow = image.pixel_of(from + (to - from) / 3) - start - along / 3;
  return bow.norm() / std::max(along.norm(), image.width / 4.0);
}

bool crosses_seam(const FinishedImage& image, const MappedFeature& feature) {
  return std::ranges::any_of(feature.rings, [&](const Polyline& ring) {
    for (std::size_t i = feature.shape == Shape::area ? 0 : 1; i < ring.size(); ++i) {
      if (bow_of(image, ring[(i + ring.size() - 1) % ring.size()], ring[i]) > 0.25) return true;
    }
    return false;
  });
}

// Fills in the extent, or says why there is none.
const char* measure(const FinishedImage& image, ShownFeature& shown) {
  if (shown.crosses_seam) return "crosses the seam";
  const Eigen::AlignedBox2d whole(Eigen::Vector2d(-0.5, -0.5),
                                  Eigen::Vector2d(image.width - 0.5, image.height - 0.5));
  const Eigen::AlignedBox2d box = box_of(shown.rings);
  if (!whole.intersects(box)) return "outside the image";
  if (!(box.diagonal().norm() < 100 * whole.diagonal().norm())) return "far larger than the image";
  const Extent extent = shown.feature.shape == Shape::area ? image.measure_area(shown.rings)
                                                           : image.measure_line(shown.rings[0]);
  if (shown.feature.shape == Shape::area && !extent.area) return "edges cross";
  // The width of an opening is measured from edge to edge, over nothing.
  const auto is_shown = [&](const Eigen::Vector2d& px) { return image.spot_at(px).is_known(); };
  const bool is_span =
      shown.feature.shape == Shape::line && std::ranges::all_of(shown.rings[0], is_shown);
  if (extent.empty_share > 0.995 && !is_span) return "nothing is shown there";
  shown.extent = extent;
  return nullptr;
}

void add_remarks(const FinishedImage& image, ShownFeature& shown) {
  const Extent& extent = shown.extent;
  if (extent.empty_share > 0)
    shown.remarks.push_back(fmt::format("{:.0f}% empty", std::max(1.0, 100 * extent.empty_share)));
  if (extent.step > 0) shown.remarks.emplace_back("across a step in depth");
  bool is_guessed = false;
  int votes = 0;  // A corner on an edge may fall on its other side at another pixel size.
  for (std::size_t i = 0; i < shown.rings[0].size(); ++i) {
    const Spot spot = image.spot_at(shown.rings[0][i]);
    is_guessed |= spot.basis == Spot::Basis::guessed;
    if (spot.is_known()) votes += image.shows(shown.feature.rings[0][i]) ? 1 : -1;
  }
  if (is_guessed) shown.remarks.emplace_back("depth not known");
  shown.is_off_surface = votes < 0 && shown.is_own;
  if (shown.is_off_surface) shown.remarks.emplace_back("off the surface");
}

void place_on(const FinishedImage& image, ShownFeature& shown) {
  const Shape shape = shown.feature.shape;
  shown.rings = rings_in_pixels(image, shown.feature);
  shown.label_px = shown.rings[0][0];
  shown.crosses_seam = crosses_seam(image, shown.feature);
  shown.is_projected = image.has_depth;
  shown.has_known_start =
      image.spot_at(shown.label_px).is_known() || (!image.has_depth && shape != Shape::pin);
  if (const char* obstacle = measure(image, shown)) {
    shown.is_measured = false;
    shown.remarks = {obstacle};
    return;
  }
  add_remarks(image, shown);
  if (shape == Shape::pin) return;
  shown.label_px = shape == Shape::line ? middle_of(shown.rings[0]) : point_inside(shown.rings);
  // Each corner is taken to be off by the stated error, half of whose square lies along an edge.
  shown.length_sigma = image.error_units;
  if (shape == Shape::area && image.error_units)
    shown.area_sigma = *image.error_units * shown.extent.length / std::sqrt(8);
}

// Neighbours share their errors, so these add up in full.
void add_sigma(std::optional<double>& sum, const std::optional<double>& sigma) {
  if (sigma) sum = sum.value_or(0) + *sigma;
}

}  // namespace

Eigen::Vector3d facing_of(const FinishedImage& image, const Polyline& outline) {
  return image.normal_at(image.pixel_of(outline.at(0)));
}

bool shows_feature(const FinishedImage& image, const MappedFeature& feature) {
  if (image.has_own_coordinates) return false;
  const Polyline& outline = feature.rings[0];
  const std::vector<PixelLine> pixels = rings_in_pixels(image, feature);
  if (feature.facing.dot(facing_of(image, outline)) < -least_facing_share) return false;
  int votes = 0;
  double length_px = 0, length = 0;
  for (std::size_t i = 0; i < outline.size(); ++i) {
    if (image.spot_at(pixels[0][i]).basis != Spot::Basis::empty)
      votes += image.shows(outline[i]) ? 1 : -1;
    if (i == 0) continue;
    length_px += (pixels[0][i] - pixels[0][i - 1]).norm();
    length += (outline[i] - outline[i - 1]).norm();
  }
  if (votes <= 0 || crosses_seam(image, feature)) return false;
  return feature.shape == Shape::area
             ? polygon_area(pixels[0]) * image.pixel_size.prod() >=
                   least_facing_share * area_normal(outline).norm()
             : length_px * image.pixel_size.maxCoeff() >= least_facing_share * length;
}

std::vector<ClassTotal> totals_of(std::span<const ShownFeature> features,
                                  std::span<const FeatureClass> classes) {
  std::map<std::string_view, std::vector<const ShownFeature*>> members;
  for (const ShownFeature& shown : features) members[shown.feature.class_name].push_back(&shown);
  std::vector<ClassTotal> totals;
  for (const FeatureClass& one : classes) {
    if (!members.contains(one.name)) continue;
    ClassTotal& total = totals.emplace_back(ClassTotal{one});
    std::vector<std::span<const PixelLine>> areas;
    for (const ShownFeature* shown : members[one.name]) {
      const Shape shape = shown->feature.shape;
      ++(shape == Shape::pin ? total.pins : shape == Shape::line ? total.lines : total.areas);
      if (shape == Shape::pin) continue;
      total.unmeasured += !shown->is_measured;
      total.in_projection += shown->is_measured && shown->is_projected;
      total.across_a_step += shown->extent.step > 0;
      total.partly_empty += shown->extent.empty_share > 0;
      if (shape == Shape::line) {
        total.length += shown->extent.length;
        add_sigma(total.length_sigma, shown->length_sigma);
      } else if (shown->extent.area) {
        total.area += *shown->extent.area;
        add_sigma(total.area_sigma, shown->area_sigma);
        areas.emplace_back(shown->rings);
      }
    }
    total.overlap = total.area * repeated_share(areas);
  }
  return totals;
}

ShownMapping show_mapping(const Mapping& mapping, const FinishedImage& image,
                          const std::string& name) {
  ShownMapping shown;
  const std::string own_name = composed(name);
  for (const MappedFeature& feature : mapping.features) {
    throw_if_stopped();
    const bool is_own = composed(feature.image) == own_name;
    if (!is_own && !shows_feature(image, feature)) continue;
    place_on(image, shown.features.emplace_back(
                        ShownFeature{feature, mapping.colour_of(feature), is_own}));
  }
  shown.totals = totals_of(shown.features, mapping.classes);
  return shown;
}

std::vector<Polyline> rings_in_space(const FinishedImage& image, std::span<const PixelLine> rings,
                                     bool is_line) {
  const auto point_at = [&](Eigen::Vector2d px) {
    // Past the edge of a whole turn it would come back at the other edge.
    if ((image.pixel_of(image.spot_at(px).position) - px).norm() > image.width / 2.0)
      px.x() = std::clamp(px.x(), -0.49, image.width - 0.51);
    return image.spot_at(px).position;
  };
  std::vector<Polyline> found;
  for (const PixelLine& ring : rings) {
    Polyline& corners = found.emplace_back();
    for (std::size_t i = 0; i < ring.size(); ++i) {
      corners.push_back(point_at(ring[i]));
      if (i + 1 == ring.size() && (is_line || ring.size() < 3)) break;
      const Eigen::Vector2d along = ring[(i + 1) % ring.size()] - ring[i];
      if (bow_of(image, corners.back(), point_at(ring[i] + along)) < 0.1) continue;
      constexpr int parts = 6;
      for (int part = 1; part < parts; ++part)
        corners.push_back(point_at(ring[i] + along * part / parts));
    }
    borrow_depths(image, corners);
  }
  return found;
}

}  // namespace recto
