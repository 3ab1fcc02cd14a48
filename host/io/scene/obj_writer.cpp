#include <fmt/compile.h>

#include "host/io/mesh/output_buffer.hpp"
#include "host/io/scene/viewer_frame.hpp"

namespace recto {
namespace {

std::string material_name(int texture) {
  return texture < 0 ? "plain" : fmt::format("texture-{}", texture + 1);
}

void write_materials(const std::filesystem::path& file, const Scene& scene) {
  OutputBuffer out(file);
  const auto [red, green, blue] = scene.plain_colour;
  out.print("newmtl {}\nKd {:g} {:g} {:g}\nKs 0 0 0\nillum 1\n", material_name(-1), red, green,
            blue);
  for (int i = 0; i < std::ssize(scene.textures); ++i) {
    out.print("\nnewmtl {}\nKd 1 1 1\nKs 0 0 0\nillum 1\nmap_Kd {}\n", material_name(i),
              scene.textures[i].url);
  }
  out.close();
}

}  // namespace

void write_obj(const std::filesystem::path& file, const std::filesystem::path& materials_file,
               const Scene& scene) {
  write_materials(materials_file, scene);
  OutputBuffer out(file);
  out.print("# {}\n", offset_statement(scene));
  if (!scene.copyright.empty()) out.print("# {}\n", on_one_line(scene.copyright));
  out.print("mtllib {}.mtl\n", plain_name(scene.name));
  std::size_t first_vertex = 1, first_coordinate = 1;
  for (const SceneShape& shape : scene.shapes) {
    out.print("g {}\nusemtl {}\n", plain_name(shape.name), material_name(shape.texture));
    out.print_lines(shape.mesh.vertices, [&](char* line, const Eigen::Vector3d& vertex) {
      const Eigen::Vector3d stored = vertex - scene.offset;
      return fmt::format_to(line, FMT_COMPILE("v {} {} {}\n"), stored.x(), stored.y(), stored.z());
    });
    out.print_lines(shape.texture_coordinates, [](char* line, const Eigen::Vector2f& at) {
      return fmt::format_to(line, FMT_COMPILE("vt {} {}\n"), at.x(), 1 - at.y());
    });
    out.print_lines(shape.mesh.faces, [&](char* line, const Face& face) {
      *line++ = 'f';
      for (const int vertex : face) {
        line = fmt::format_to(line, FMT_COMPILE(" {}"), first_vertex + vertex);
        if (shape.texture >= 0)
          line = fmt::format_to(line, FMT_COMPILE("/{}"), first_coordinate + vertex);
      }
      *line++ = '\n';
      return line;
    });
    first_vertex += shape.mesh.vertices.size();
    first_coordinate += shape.texture_coordinates.size();
  }
  out.close();
}

}  // namespace recto
