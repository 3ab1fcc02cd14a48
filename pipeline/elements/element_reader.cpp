#include "pipeline/elements/element_reader.hpp"

#include <fmt/core.h>

#include <Eigen/Geometry>
#include <algorithm>

#include "host/io/mesh/mesh_file.hpp"
#include "host/surface/polygon_faces.hpp"
#include "pipeline/json/stored.hpp"

namespace recto {
namespace {

Polyline closed_ring(std::span<const Xyz> corners) {
  Polyline ring;
  for (const Xyz& corner : corners) ring.emplace_back(corner.data());
  if (!ring.empty() && ring.front() != ring.back()) ring.push_back(ring.front());
  return ring;
}

void place_flat_image(const ElementResult& stored, Element& element) {
  const GridResult& grid = stored.grid.value();
  const Eigen::Vector3d x_step(grid.x_step.data()), y_step(grid.y_step.data());
  const Eigen::Vector3d corner = element.corner =
      Eigen::Vector3d(grid.origin.data()) - (x_step + y_step) / 2;
  const Eigen::Vector3d across = element.across = stored.width.value() * x_step;
  const Eigen::Vector3d down = element.down = stored.height.value() * y_step;
  const GeometryResult& outlines = *stored.planned.geometry;
  element.rings.push_back(
      outlines.perimeter.empty()
          ? Polyline{corner, corner + down, corner + down + across, corner + across, corner}
          : closed_ring(outlines.perimeter));
  for (const auto& hole : outlines.holes) element.rings.push_back(closed_ring(hole));
  for (const auto& ring : outlines.known_part) element.known_rings.push_back(closed_ring(ring));
}

TexturedMesh flat_model(const Element& element) {
  TexturedMesh model;
  Mesh& mesh = model.mesh;
  std::vector<std::vector<int>> rings;
  for (const Polyline& ring : element.rings) {
    rings.emplace_back();
    for (const Eigen::Vector3d& corner : std::span(ring).subspan(1)) {
      rings.back().push_back(static_cast<int>(mesh.vertices.size()));
      mesh.vertices.push_back(corner);
    }
  }
  add_polygon(mesh, rings[0], std::span(rings).subspan(1));
  const Eigen::Vector3d to_viewer = element.down.cross(element.across);
  const Eigen::Vector3d u_by_offset = to_viewer.cross(element.down) / to_viewer.squaredNorm();
  const Eigen::Vector3d v_by_offset = element.across.cross(to_viewer) / to_viewer.squaredNorm();
  for (std::size_t face = 0; face < mesh.faces.size(); ++face) {
    if (mesh.area_normal(face).dot(to_viewer) < 0)
      std::swap(mesh.faces[face][1], mesh.faces[face][2]);
    FaceTexture& texture = model.textures.emplace_back();
    texture.page = 0;
    for (int k = 0; k < 3; ++k) {
      const Eigen::Vector3d offset = mesh.corner(face, k) - element.corner;
      texture.corners[k] = {float(u_by_offset.dot(offset)), float(v_by_offset.dot(offset))};
    }
  }
  return model;
}

}  // namespace

ElementResult read_element_in_units(const std::filesystem::path& file, const std::string& units) {
  ElementResult stored = read_element_file(file, units);
  if (stored.units != units) {
    throw Error(
        {file},
        fmt::format("this element is in \"{}\", and the job in \"{}\"", stored.units, units),
        "A scene's elements must share one survey. Give both jobs the same `units`.");
  }
  return stored;
}

Element read_element(const std::filesystem::path& file, const std::string& units) {
  const ElementResult stored = read_element_in_units(file, units);
  Element element{.error_units = stored.planned.error_units,
                  .has_relief = stored.planned.geometry->relief.has_value()};
  for (const std::string& image : stored.pages.value())
    element.images.push_back(file.parent_path() / image);
  if (stored.geometry) {
    element.geometry = file.parent_path() / *stored.geometry;
    return element;
  }
  if (!stored.grid) {
    throw NotAnElement({file}, "an unrolled view has no place of its own in space",
                       "Name the .json file of its surface.");
  }
  place_flat_image(stored, element);
  const auto is_sound = [](const Polyline& ring) {
    return ring.size() > 3 && ring.size() <= most_polygon_corners;
  };
  if (element.images.empty() || !(element.across.cross(element.down).norm() > 0) ||
      !std::ranges::all_of(element.rings, is_sound) ||
      !std::ranges::all_of(element.known_rings, is_sound)) {
    throw Error({file}, "this element's image, size or perimeter makes no sense",
                "Run the job that made it again.");
  }
  return element;
}

TexturedMesh model_of(const Element& element) {
  if (element.geometry.empty()) return flat_model(element);
  TexturedMesh model = read_textured_mesh(element.geometry);
  if (std::ranges::any_of(model.textures, [&](const FaceTexture& face) {
        return face.page >= std::ssize(element.images);
      })) {
    throw Error({element.geometry}, "the mesh has more pages than its element has images",
                "Run the job that made them again.");
  }
  return model;
}

}  // namespace recto
