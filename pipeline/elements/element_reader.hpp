// Reading back the `.json` that places an image, or the pages of a mesh, in space.
#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "host/surface/mesh.hpp"

namespace recto {

struct Element {
  std::vector<std::filesystem::path> images;
  std::filesystem::path geometry;  // Empty for a flat image.
  std::optional<double> error_units;
  bool has_relief = false;

  // Of a flat image: its top-left corner, its two sides, and its perimeter followed by any holes.
  Eigen::Vector3d corner, across, down;
  std::vector<Polyline> rings;
  std::vector<Polyline> known_rings;  // The same without its margin, if it has one.
};

// These throw unless the element is in the given units.
[[nodiscard]] struct ElementResult read_element_in_units(const std::filesystem::path& file,
                                                         const std::string& units);
[[nodiscard]] Element read_element(const std::filesystem::path& file, const std::string& units);

// Its page i is element.images[i].
[[nodiscard]] TexturedMesh model_of(const Element& element);

}  // namespace recto
