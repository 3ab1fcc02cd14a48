#include "host/io/scene/scene_file.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <map>

#include "host/base/fingerprint.hpp"
#include "host/base/memory_limit.hpp"
#include "host/base/stop.hpp"
#include "host/base/units.hpp"
#include "host/io/scene/viewer_frame.hpp"

namespace recto {

void Scene::add(const std::string& shape_name, const TexturedMesh& model, int first_texture) {
  // If no vertex is in two charts. What more they take is watched below.
  require_memory_for(model.mesh, 20 * model.textures.size() + 40 * model.mesh.vertices.size());
  std::map<int, std::vector<int>> faces_by_page;
  for (int i = 0; i < std::ssize(model.textures); ++i)
    faces_by_page[model.textures[i].page].push_back(i);
  // A vertex has one copy for each chart that it is in; its copies form a chain.
  std::vector<int> last_copy(model.mesh.vertices.size(), -1), earlier_copy;
  for (const auto& [page, faces] : faces_by_page) {
    SceneShape& shape =
        shapes.emplace_back(SceneShape{shape_name, page < 0 ? -1 : first_texture + page});
    const auto copy_of = [&](int vertex, const Eigen::Vector2f& coordinates) {
      for (int copy = last_copy[vertex]; copy >= 0; copy = earlier_copy[copy]) {
        if (shape.texture < 0 || shape.texture_coordinates[copy] == coordinates) return copy;
      }
      earlier_copy.push_back(last_copy[vertex]);
      shape.mesh.vertices.push_back(model.mesh.vertices[vertex]);
      if (shape.texture >= 0) shape.texture_coordinates.push_back(coordinates);
      return last_copy[vertex] = static_cast<int>(earlier_copy.size()) - 1;
    };
    shape.mesh.faces.reserve(faces.size());
    // Room that stays unused takes no memory, and spares the copies of growing.
    shape.mesh.vertices.reserve(3 * faces.size());
    if (shape.texture >= 0) shape.texture_coordinates.reserve(3 * faces.size());
    earlier_copy.reserve(3 * faces.size());
    for (const int face : faces) {
      if (shape.mesh.faces.size() % GrowthWatch::steps_between_looks == 0) {
        throw_if_stopped();
        require_memory_for(model.mesh, 0);
      }
      Face& copy = shape.mesh.faces.emplace_back();
      for (int k = 0; k < 3; ++k)
        copy[k] = copy_of(model.mesh.faces[face][k], model.textures[face].corners[k]);
    }
    for (const int face : faces) {
      for (const int vertex : model.mesh.faces[face]) last_copy[vertex] = -1;
    }
    earlier_copy.clear();
  }
}

Bounds Scene::bounds() const {
  Bounds all;
  for (const SceneShape& shape : shapes) all.add(shape.mesh.vertices);
  return all;
}

Eigen::Vector3d round_offset(const Bounds& bounds) {
  if (!(bounds.centre().norm() > 10 * bounds.diagonal())) return Eigen::Vector3d::Zero();
  const double step = std::pow(10, std::max(0.0, std::floor(std::log10(bounds.diagonal()))));
  return (bounds.centre() / step).array().round() * step + 0.0;  // The sum turns -0 into 0.
}

std::string plain_name(const std::string& name) {
  std::string plain = name;
  std::ranges::replace_if(
      plain,
      [](char c) {
        return !(c >= 'a' && c <= 'z') && !(c >= 'A' && c <= 'Z') && !(c >= '0' && c <= '9') &&
               c != '-';
      },
      '_');
  if (plain.starts_with('-')) plain[0] = '_';
  if (plain == name) return name;
  return fmt::format("{}-{:06x}", plain.substr(0, 64), Fingerprint().add(name).value() >> 40);
}

ViewerFrame::ViewerFrame(const Scene& scene)
    : axis(-scene.up.z(), 0, scene.up.x()),
      angle_rad(std::atan2(axis.norm(), scene.up.y())),
      scale(metres_per_unit(scene.units).value_or(1)) {
  axis = axis.norm() > 0 ? axis.normalized() : Eigen::Vector3d::UnitX();
}

std::string offset_statement(const Scene& scene) {
  return fmt::format("survey coordinates = vertex + ({}, {}, {}), in {}, with up ({}, {}, {})",
                     scene.offset.x(), scene.offset.y(), scene.offset.z(), scene.units,
                     scene.up.x(), scene.up.y(), scene.up.z());
}

}  // namespace recto
