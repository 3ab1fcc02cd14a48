// A mapping for CAD, with a layer for each class and one for the measurements.
#pragma once

#include "host/io/scene/dxf_writer.hpp"
#include "pipeline/mapping/shown_mapping.hpp"

namespace recto {

class MappingDrawing {
 public:
  MappingDrawing(std::span<const FeatureClass> classes, std::string units);

  // Where the image's world file and its flat DXF have it.
  void add_flat(const ShownFeature& shown, const FinishedImage& image);
  // In the survey's coordinates, following the surface that the image shows.
  void add_in_space(const ShownFeature& shown, const FinishedImage& image);
  // From corner to corner, for one that no image shows.
  void add_unplaced(const MappedFeature& feature, double letter_height);

  [[nodiscard]] std::string flat_text() const { return dxf_of_sheet(all_layers(), units_); }
  [[nodiscard]] std::string text_in_space() const { return dxf_of_lines(all_layers(), units_); }

 private:
  // The label also gives the plane and the size of a pin.
  void add(const MappedFeature& feature, std::vector<Polyline> lines, DxfLabel label,
           std::optional<Eigen::Vector3d> hatch_normal);

  std::vector<DxfLayer> all_layers() const;

  std::vector<DxfLayer> layers_;
  std::string units_;
};

}  // namespace recto
