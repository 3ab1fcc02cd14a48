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
  // Not where it lies beside the image, or across the seam of an unrolled one.
  bool is_measured = true;
  // What the image's stated error makes of the length and the area. None without one.
  std::optional<double> length_sigma, area_sigma;
  // What a reader of its figures must know, in a few words each: "edges cross", "12% empty".
  std::vector<std::string> remarks;
};

struct ClassTotal {
  FeatureClass of;
  int pins = 0, lines = 0, areas = 0;
  double length = 0;  // Of its lines.
  double area = 0;    // The sum of its areas. What two of them share is in it twice.
  double overlap = 0;  // By how much that sum exceeds what they cover.
  std::optional<double> length_sigma, area_sigma;
  int from_other_images = 0;  // Of those counted.
  int unmeasured = 0;         // Lines and areas that are counted, but add nothing to the sums.

  int count() const { return pins + lines + areas; }
};

struct ShownMapping {
  std::vector<ShownFeature> features;  // In the file's order.
  std::vector<ClassTotal> totals;      // Of the classes that it shows, in the legend's order.
};

// The features that were drawn on the item `name`, and those of other images that it shows.
[[nodiscard]] ShownMapping show_mapping(const Mapping& mapping, const FinishedImage& image,
                                        const std::string& name);

// What to keep of rings that were drawn in pixels. On an unrolled image an edge that goes far round
// gets more corners, since its ends alone would not say which way it went.
[[nodiscard]] std::vector<Polyline> rings_in_space(const FinishedImage& image,
                                                   std::span<const PixelLine> rings);

// Its name; and for a measurement also its figure: "Door 1.204 m", "2.31 m²".
[[nodiscard]] std::string label_of(const ShownFeature& shown, const std::string& units);

// "1.204 m" and "2.31 m²", to about a millimetre and a square centimetre.
[[nodiscard]] std::string length_text(double length, const std::string& units);
[[nodiscard]] std::string area_text(double area, const std::string& units);

}  // namespace recto
