#include "pipeline/scenes/element_reader.hpp"

#include <fmt/core.h>

#include <Eigen/Geometry>
#include <algorithm>

#include "host/io/mesh/mesh_file.hpp"
#include "host/io/table/text_file.hpp"
#include "host/surface/polygon_faces.hpp"
#include "pipeline/json/json.hpp"

namespace recto {
namespace {

Eigen::Vector3d point_from(const Json& value) {
  return {value.at(0).get<double>(), value.at(1).get<double>(), value.at(2).get<double>()};
}

Polyline ring_from(const Json& corners) {
  Polyline ring;
  for (const Json& corner : corners) ring.push_back(point_from(corner));
  if (!ring.empty() && ring.front() != ring.back()) ring.push_back(ring.front());
  return ring;
}

void read_placement(const Json& json, Element& element) {
  const Eigen::Vector3d x_step = point_from(json.at("x_step")),
                        y_step = point_from(json.at("y_step"));
  const Eigen::Vector3d corner = point_from(json.at("origin")) - (x_step + y_step) / 2;
  const Eigen::Vector3d across = json.at("width").get<double>() * x_step;
  const Eigen::Vector3d down = json.at("height").get<double>() * y_step;
  std::tie(element.corner, element.across, element.down) = std::tie(corner, across, down);
  element.rings.push_back(ring_from(json.value("perimeter", Json())));
  if (element.rings[0].empty()) {
    element.rings[0] = {corner, corner + down, corner + down + across, corner + across, corner};
  }
  for (const Json& hole : json.value("holes", Json())) element.rings.push_back(ring_from(hole));
  for (const Json& ring : json.value("known_part", Json()))
    element.known_rings.push_back(ring_from(ring));
}

Element element_from(const Json& json, const std::filesystem::path& file,
                     const std::string& units) {
  if (const int format = json.at("format").get<int>(); format != 1) {
    throw Error({file}, fmt::format("this element is in format {}", format),
                "This version of recto reads format 1. Use a newer version.");
  }
  if (const std::string own = json.value("units", units); own != units) {
    throw Error({file}, fmt::format("this element is in \"{}\", and the job in \"{}\"", own, units),
                "A scene's elements must share one survey. Give both jobs the same `units`.");
  }
  Element element;
  if (const Json error = json.value("error_units", Json()); error.is_number())
    element.error_units = std::hypot(error.get<double>(),
                                     json.value(Json::json_pointer("/alignment/error_units"), 0.0));
  const std::filesystem::path folder = file.parent_path();
  for (const Json& image :
       json.contains("pages") ? json.at("pages") : Json::array({json.at("image")})) {
    element.images.push_back(folder / image.get<std::string>());
  }
  if (json.contains("geometry")) {
    element.geometry = folder / json.at("geometry").get<std::string>();
    return element;
  }
  read_placement(json, element);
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
    FaceTexture& texture = model.textures.emplace_back(FaceTexture{0});
    for (int k = 0; k < 3; ++k) {
      const Eigen::Vector3d offset = mesh.corner(face, k) - element.corner;
      texture.corners[k] = {float(u_by_offset.dot(offset)), float(v_by_offset.dot(offset))};
    }
  }
  return model;
}

}  // namespace

Element read_element(const std::filesystem::path& file, const std::string& units) {
  try {
    return element_from(read_json(file), file, units);
  } catch (const Json::exception& error) {
    throw Error({file}, fmt::format("this is not an element: {}", error.what()),
                "Name the .json file that recto wrote beside an image or a surface.");
  }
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
