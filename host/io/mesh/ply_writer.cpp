#include "host/io/mesh/mesh_file.hpp"
#include "host/io/mesh/output_buffer.hpp"

namespace recto {

void write_textured_mesh(const std::filesystem::path& file, const Mesh& mesh,
                         const FaceTextures& textures, const std::vector<std::string>& pages) {
  OutputBuffer out(file);
  out.write("ply\nformat binary_little_endian 1.0\n");
  for (const std::string& page : pages) out.print("comment TextureFile {}\n", on_one_line(page));
  out.print(
      "element vertex {}\nproperty double x\nproperty double y\nproperty double z\n"
      "element face {}\nproperty list uchar int vertex_indices\n"
      "property list uchar float texcoord\nproperty int texnumber\nend_header\n",
      mesh.vertices.size(), mesh.faces.size());
  for (const Eigen::Vector3d& vertex : mesh.vertices) out.put(vertex.x(), vertex.y(), vertex.z());
  for (std::size_t i = 0; i < mesh.faces.size(); ++i) {
    const Face& face = mesh.faces[i];
    const auto [page, corners] = textures(i);
    out.put(std::uint8_t{3}, face, std::uint8_t{6}, corners[0].x(), 1 - corners[0].y(),
            corners[1].x(), 1 - corners[1].y(), corners[2].x(), 1 - corners[2].y(), page);
  }
  out.close();
}

}  // namespace recto
