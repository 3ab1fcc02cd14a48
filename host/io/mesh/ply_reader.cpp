#include <algorithm>

#include "host/base/memory_limit.hpp"
#include "host/io/mesh/formats.hpp"
#include "host/io/mesh/ply_file.hpp"

namespace recto {
namespace {

class PlyReader {
 public:
  PlyReader(const std::filesystem::path& file, bool wants_textures)
      : file_(file), ply_(file), wants_textures_(wants_textures) {}

  TexturedMesh read() {
    make_room_for(ply_.elements());
    for (PlyElement& element : ply_.elements()) {
      if (element.name == "vertex") {
        read_vertices(element);
      } else if (element.name == "face" && element.count > 0) {
        read_faces(element);
      } else {
        ply_.skip(element);
      }
    }
    return std::move(model_);
  }

 private:
  void make_room_for(std::span<const PlyElement> elements) {
    std::uint64_t vertices = 0, faces = 0;
    for (const PlyElement& element : elements) {
      if (element.properties.empty()) continue;
      if (element.name == "vertex") vertices += element.count;
      if (element.name == "face") faces += element.count;
    }
    make_room(model_.mesh, vertices, faces, file_);
    if (!wants_textures_) return;
    require_memory(
        sizeof(Eigen::Vector3d) * vertices + (sizeof(Face) + sizeof(FaceTexture)) * faces,
        "reading this mesh", {file_});
    model_.textures.reserve(faces);
  }

  void read_vertices(PlyElement& element) {
    ply_.for_each_vertex(element,
                         [&](const Eigen::Vector3d& at) { model_.mesh.vertices.push_back(at); });
  }

  void read_faces(PlyElement& element) {
    const auto* indices = element.want("vertex_indices");
    if (indices == nullptr) indices = element.want("vertex_index");
    if (indices == nullptr) ply_.fail("the faces have no list of vertex_indices");
    const auto* page = wants_textures_ ? element.want("texnumber") : nullptr;
    const auto* uv = page != nullptr ? element.want("texcoord") : nullptr;
    std::vector<std::int64_t> corners;
    ply_.for_each_record(element, [&] {
      corners.assign(indices->begin(), indices->end());
      Mesh& mesh = model_.mesh;
      // The header counts polygons, which may be several triangles each.
      if (mesh.faces.size() + corners.size() > mesh.faces.capacity() + 2) {
        make_room(mesh, mesh.vertices.size(), 2 * mesh.faces.size() + corners.size(), file_);
      }
      if (const auto problem = add_file_polygon(mesh, corners, 0)) ply_.fail(*problem);
      if (uv == nullptr || uv->size() != 6 || page->size() != 1) return;
      FaceTexture& texture = model_.textures.emplace_back();
      texture.page = static_cast<int>(std::clamp(page->front(), -1.0, 1e6));
      for (int k = 0; k < 3; ++k)
        texture.corners[k] = {float((*uv)[2 * k]), float(1 - (*uv)[2 * k + 1])};
    });
  }

  std::filesystem::path file_;
  PlyFile ply_;
  bool wants_textures_;
  TexturedMesh model_;
};

}  // namespace

TexturedMesh read_ply(const std::filesystem::path& file, bool wants_textures) {
  return PlyReader(file, wants_textures).read();
}

}  // namespace recto
