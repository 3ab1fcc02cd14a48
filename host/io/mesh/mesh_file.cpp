#include "host/io/mesh/mesh_file.hpp"

#include <fmt/core.h>

#include "host/base/memory_limit.hpp"
#include "host/base/text.hpp"
#include "host/io/mesh/formats.hpp"
#include "host/surface/polygon_faces.hpp"

namespace recto {

void make_room(Mesh& mesh, std::uint64_t vertices, std::uint64_t faces,
               const std::filesystem::path& file) {
  if (std::max(vertices, faces) > most_mesh_faces) {
    throw Error({file}, fmt::format("the mesh has more than {} faces or vertices", most_mesh_faces),
                "Simplify it, or divide it.");
  }
  const std::uint64_t repair_bytes = 2 * sizeof(Face) * faces + sizeof(int) * vertices;
  require_memory(sizeof(Eigen::Vector3d) * (vertices - mesh.vertices.size()) +
                     sizeof(Face) * (faces - mesh.faces.size()) + repair_bytes,
                 "reading this mesh", {file});
  mesh.vertices.reserve(vertices);
  mesh.faces.reserve(faces);
}

std::optional<std::string> add_file_polygon(Mesh& mesh, std::span<const std::int64_t> corners,
                                            int first_index) {
  if (corners.size() > most_polygon_corners) {
    return fmt::format("a face has more than {} corners", most_polygon_corners);
  }
  for (const std::int64_t corner : corners) {
    if (corner >= 0 && corner < std::ssize(mesh.vertices)) continue;
    return fmt::format("a face uses vertex {}, but there are {} vertices before it",
                       corner + first_index, mesh.vertices.size());
  }
  if (corners.size() == 3) {
    mesh.faces.push_back({int(corners[0]), int(corners[1]), int(corners[2])});
  } else {
    add_polygon(mesh, std::vector<int>(corners.begin(), corners.end()));
  }
  return std::nullopt;
}

MeshFile read_mesh(const std::filesystem::path& file, const DrawingSite& site) {
  const std::string extension = folded(file.extension().string());
  MeshFile result;
  if (extension == ".obj") {
    result.mesh = read_obj(file);
  } else if (extension == ".ply") {
    result.mesh = read_ply(file, false).mesh;
  } else if (extension == ".dxf") {
    result = read_dxf_faces(file, site);
  } else {
    throw Error({file}, "a mesh must be an .obj, .ply or .dxf file", "Export it in one of them.");
  }
  result.repairs = repair_mesh(result.mesh);
  if (result.mesh.faces.empty()) {
    throw Error({file}, "the file has no faces", "Export a mesh, not a point cloud or lines.");
  }
  return result;
}

TexturedMesh read_textured_mesh(const std::filesystem::path& file) {
  TexturedMesh model = read_ply(file, true);
  if (model.textures.size() != model.mesh.faces.size()) {
    throw Error({file}, "the mesh has no texture coordinates", "Run the job that made it again.");
  }
  return model;
}

}  // namespace recto
