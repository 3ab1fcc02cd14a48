#include "studio/vector_model.hpp"

#include "pipeline/json/writer.hpp"
#include "studio/sight.hpp"

namespace recto::studio {
namespace {

constexpr std::size_t most_wire_faces = 40'000;  // More would only paint the photo over.
constexpr std::size_t most_pieces = 400'000;
constexpr double crease_cosine = 0.9, same_plane_cosine = 0.99999;
constexpr double pieces_across = 400;  // Of the picture; each is hidden or shown as a whole.

// An edge is drawn where its faces meet at a cosine below the given one, or it has only one.
void add_edges(const Mesh& mesh, double cosine, std::vector<Polyline>& lines) {
  const std::vector<std::array<int, 3>> neighbours = face_neighbours(mesh);
  for (int face = 0; face < std::ssize(mesh.faces); ++face) {
    const Eigen::Vector3d normal = mesh.area_normal(face).normalized();
    for (int i = 0; i < 3; ++i) {
      const int other = neighbours[face][i];
      if (other > face) continue;
      if (other >= 0 && std::abs(normal.dot(mesh.area_normal(other).normalized())) >= cosine)
        continue;
      lines.push_back({mesh.corner(face, i), mesh.corner(face, (i + 1) % 3)});
    }
  }
}

// Meridians and parallels, since the facets of its mesh are too fine to look through.
void add_grid(const Revolution& revolution, std::vector<Polyline>& lines) {
  constexpr int cells = 12, steps = 96;
  const auto at = [&](double across, double up) {
    return revolution.point_at({across * revolution.width(), up * revolution.height()}).position;
  };
  for (int cell = 0; cell < cells; ++cell) {
    Polyline meridian, parallel;
    for (int step = 0; step <= steps; ++step) {
      meridian.push_back(at(double(cell) / cells, double(step) / steps));
      parallel.push_back(at(double(step) / steps, double(cell) / cells));
    }
    lines.insert(lines.end(), {meridian, parallel});
  }
}

class LineProjector {
 public:
  LineProjector(Camera camera, Sight sight)
      : camera_(std::move(camera)), sight_(std::move(sight)) {}

  Reply project(std::span<const Polyline> lines) {
    for (const Polyline& line : lines) {
      for (std::size_t i = 1; i < line.size() && pieces_.size() < 4 * most_pieces; ++i) {
        add_segment(line[i - 1], line[i]);
      }
    }
    return packed_reply(JsonObject().add("is_complete", pieces_.size() < 4 * most_pieces).text(),
                        pieces_);
  }

 private:
  void add_segment(const Eigen::Vector3d& from, const Eigen::Vector3d& to) {
    const auto start = pixel_of(camera_, from), end = pixel_of(camera_, to);
    const double share = start && end ? (*end - *start).norm() / camera_.width_px : 1;
    const int steps = 1 + int(std::min(share, 2.0) * pieces_across);
    for (int i = 0; i < steps; ++i) {
      const auto at = [&](double part) -> Eigen::Vector3d {
        return from + (to - from) * ((i + part) / steps);
      };
      if (!sight_.shows(at(0.5))) continue;
      const auto a = pixel_of(camera_, at(0)), b = pixel_of(camera_, at(1));
      if (!a || !b) continue;
      for (const double value : {a->x(), a->y(), b->x(), b->y()}) pieces_.push_back(float(value));
    }
  }

  Camera camera_;
  Sight sight_;
  std::vector<float> pieces_;
};

}  // namespace

Reply lines_over_photo(const Fitting& fitting, const Camera& camera) {
  std::vector<Polyline> lines;
  for (const FittedSurface& surface : fitting.surfaces()) {
    if (!surface.mesh || surface.is_default_box) continue;
    if (surface.revolution) add_grid(*surface.revolution, lines);
    const bool is_dense = surface.revolution || surface.mesh->faces.size() > most_wire_faces;
    add_edges(*surface.mesh, is_dense ? crease_cosine : same_plane_cosine, lines);
  }
  return LineProjector(camera, fitting.sight_of(camera)).project(lines);
}

std::vector<Polyline> lines_of_job(const Fitting& fitting, const DrawingSite& site) {
  std::vector<Polyline> lines;
  for (const auto& file : fitting.overlay_files())
    std::ranges::move(read_dxf_lines(file, site), std::back_inserter(lines));
  for (const FittedSurface& surface : fitting.surfaces()) {
    if (surface.mesh && !surface.is_default_box) add_edges(*surface.mesh, crease_cosine, lines);
  }
  return lines;
}

}  // namespace recto::studio
