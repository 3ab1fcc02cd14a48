// The `.json` that places an image, or the pages of a mesh, in space.
#pragma once

#include "pipeline/results/photo_result.hpp"
#include "pipeline/results/surface_result.hpp"

namespace recto {

struct ElementFit {
  bool is_checked = false;
  std::vector<std::string> control_points;
  FitErrors errors;
  LensResult lens;
};

// What the plan knows of it. This enters the item's fingerprint, so for the image of one photo it
// holds nothing about the others.
struct PlannedElement {
  std::optional<std::string> kind, surface;
  std::optional<std::string> relief_of;  // The surface on whose relief it is painted.
  std::vector<std::string> photos;
  std::optional<double> pixel_size;  // Of one that has no grid.
  std::shared_ptr<const GeometryResult> geometry;
  std::optional<ElementFit> fit;  // Of one photo on a plane.
  std::optional<double> error_units;
  std::optional<PlacingResult> placing;
};

struct GridResult {
  double pixel_size = 0;
  Xyz origin{}, x_step{}, y_step{};
};

struct ReliefFilesResult {
  std::string heights, sigmas, bases, sections;
};

struct ElementResult {
  PlannedElement planned;
  std::string units;
  std::optional<std::string> image;  // Files are named without their folder.
  std::optional<int> width, height;
  std::optional<GridResult> grid;                  // Of a flat image.
  std::optional<std::vector<std::string>> pages;   // Of any other.
  std::optional<std::string> geometry;             // A plane with a relief has this and a grid.
  std::optional<ReliefFilesResult> relief_files;   // From the element's folder.
  std::optional<std::string> depth_map;            // Likewise, of an orthophoto.
  std::optional<std::array<float, 3>> background;  // Of blank parts, where there is no alpha.
  std::shared_ptr<const TextureResult> texture;
};

}  // namespace recto
