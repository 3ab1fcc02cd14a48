// A mapping as one finished image shows it. The studio, the sheets and the tables all take their
// figures from here.
#pragma once

#include "host/io/mapping/mapping.hpp"
#include "pipeline/elements/finished_image.hpp"

namespace recto {

struct ShownFeature {
  MappedFeature feature;
  ClassColour colour{};
  bool is_own = true;            // It was drawn on this image.
  std::vector<PixelLine> rings;  // The feature's, corner for corner, in this image's pixels.
  Eigen::Vector2d label_px;      // A pin's place, the middle of a line, or a point inside an area.

  Extent extent;  // On this image. All zero for a pin, and where it is not `is_measured`.
  // Not where the image shows none of it, where its edges cross, or where it crosses the seam.
  bool is_measured = true;
  // Of an unrolled image. Its rings then run the wrong way round, and are not to be drawn.
  bool crosses_seam = false;
  bool is_projected = false;    // The image is a view or a relief.
  bool has_known_start = true;  // Its first corner is a coordinate to quote.
  bool is_off_surface = false;  // The surface or the survey has moved since it was drawn.
  // What the image's stated error makes of the length and the area. None without one.
  std::optional<double> length_sigma, area_sigma;
  // What a reader of its figures must know, in a few words each: "edges cross", "12% empty".
  std::vector<std::string> remarks;
};

struct ClassTotal {
  FeatureClass of;
  int pins = 0, lines = 0, areas = 0;
  double length = 0;   // Of its lines.
  double area = 0;     // The sum of its areas. What two of them share is in it twice.
  double overlap = 0;  // By how much that sum exceeds what they cover.
  std::optional<double> length_sigma, area_sigma;
  int unmeasured = 0;  // Lines and areas that are counted, but add nothing to the sums.
  int in_projection = 0, across_a_step = 0, partly_empty = 0;  // Of those in the sums.
};

struct ShownMapping {
  std::vector<ShownFeature> features;  // In the file's order.
  std::vector<ClassTotal> totals;      // Of the classes that it shows, in the legend's order.
};

// The features that were drawn on the item `name`, and those of other images that it shows.
[[nodiscard]] ShownMapping show_mapping(const Mapping& mapping, const FinishedImage& image,
                                        const std::string& name);

// For a feature that is drawn on this image.
[[nodiscard]] Eigen::Vector3d facing_of(const FinishedImage& image, const Polyline& outline);

// Whether the image shows most of a feature that was drawn on another, and neither from its edge
// nor from behind.
[[nodiscard]] bool shows_feature(const FinishedImage& image, const MappedFeature& feature);

// Of the classes that these features of one image have, in the order of `classes`.
[[nodiscard]] std::vector<ClassTotal> totals_of(std::span<const ShownFeature> features,
                                                std::span<const FeatureClass> classes);

// What to keep of rings that were drawn in pixels. On an unrolled image an edge that goes far round
// gets more corners, since its ends alone would not say which way it went. Three corners or more
// are taken for an area's unless it `is_line`.
[[nodiscard]] std::vector<Polyline> rings_in_space(const FinishedImage& image,
                                                   std::span<const PixelLine> rings,
                                                   bool is_line = false);

}  // namespace recto
