#include "host/io/mesh/mesh_file.hpp"
#include "tests/fuzz/harness.hpp"

namespace recto::fuzz {
namespace {

void check_faces(const Mesh& read) {
  for (const Face& face : read.faces) {
    for (const int corner : face) {
      require(corner >= 0 && corner < std::ssize(read.vertices), "each corner is a vertex");
    }
  }
}

void check_round_trip(const TexturedMesh& model) {
  const auto file = folder() / "again.ply";
  write_textured_mesh(file, model.mesh, [&](std::size_t face) { return model.textures[face]; }, {});
  // Text can hold numbers that the binary reader takes for damage.
  accepts([&] {
    const Mesh again = read_textured_mesh(file).mesh;
    require(again.vertices == model.mesh.vertices && again.faces == model.mesh.faces,
            "a mesh reads back as it was written");
  });
}

}  // namespace

bool mesh(std::string_view bytes) {
  const bool is_ply = bytes.starts_with("ply"), is_dxf = bytes.find("SECTION") != bytes.npos;
  const auto file = saved_as(is_ply ? "a.ply" : is_dxf ? "a.dxf" : "a.obj", bytes);
  if (is_ply) accepts([&] { check_round_trip(read_textured_mesh(file)); });
  if (is_dxf) accepts([&] { return read_drawing(file, {.units = "m"}); });
  return accepts([&] { check_faces(read_mesh(file).mesh); });
}

}  // namespace recto::fuzz
