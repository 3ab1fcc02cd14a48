#include "studio/vector_model.hpp"

#include "host/base/scratch_folder.hpp"
#include "host/io/mesh/mesh_file.hpp"
#include "pipeline/json/writer.hpp"
#include "studio/sight.hpp"

namespace recto::studio {
namespace {

constexpr std::size_t most_wire_faces = 40'000;  // More would only paint the photo over.
constexpr std::size_t most_pieces = 400'000;
constexpr double crease_cosine = 0.9, same_plane_cosine = 0.99999;
constexpr double pieces_across = 400;  // Of the picture; each is hidden or shown as a whole.

using DepthRange = std::array<double, 2>;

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

// A plane's image or an orthographic view.
struct FlatImage {
  explicit FlatImage(const Json& element) : is_view(element.contains("direction")) {
    const auto vector = [&](const char* key) {
      return Eigen::Vector3d(element.at(key).get<std::array<double, 3>>().data());
    };
    origin = vector("origin");
    x_step = vector("x_step");
    y_step = vector("y_step");
    direction = x_step.cross(y_step).normalized();
    camera.width_px = element.at("width");
    camera.height_px = element.at("height");
    const Eigen::Vector3d per_x = x_step / x_step.squaredNorm(),
                          per_y = y_step / y_step.squaredNorm();
    camera.camera_from_world << per_x.transpose(), -per_x.dot(origin), per_y.transpose(),
        -per_y.dot(origin), 0, 0, 0, 1;
    // A plane shows only what lies on it.
    const double reach = 0.02 * x_step.norm() * std::hypot(camera.width_px, camera.height_px);
    range = is_view ? element.value("depth", DepthRange{-1e30, 1e30})
                    : DepthRange{direction.dot(origin) - reach, direction.dot(origin) + reach};
    if (element.contains("relief")) {
      const DepthRange heights = element["relief"].at("range");
      range = {range[0] - heights[1], range[1] - heights[0]};
    }
    surfaces = element.value("surfaces", surfaces);
  }

  SurfaceMeshes meshes(const Fitting& fitting, const ReliefMeshOf& relief_of) const {
    SurfaceMeshes shown;
    for (const FittedSurface& surface : fitting.surfaces()) {
      if (!surface.mesh || std::ranges::count(surfaces, surface.name) == 0) continue;
      const std::shared_ptr<const Mesh> relief = relief_of(surface.name);
      shown.emplace(int(shown.size()), relief ? relief : surface.mesh);
    }
    return shown;
  }

  bool is_view;
  Eigen::Vector3d origin, x_step, y_step, direction;
  Camera camera;
  DepthRange range{};
  std::vector<std::string> surfaces;
};

std::vector<Polyline> lines_of_job(const JobHeader& job, const Fitting& fitting) {
  std::vector<Polyline> lines;
  for (const auto& file : fitting.overlay_files())
    std::ranges::move(read_dxf_lines(file, {job.units}), std::back_inserter(lines));
  for (const FittedSurface& surface : fitting.surfaces()) {
    if (surface.mesh && !surface.is_default_box) add_edges(*surface.mesh, crease_cosine, lines);
  }
  return lines;
}

std::vector<Polyline> lines_of_dxf(const std::string& text) {
  const ScratchFolder scratch(std::filesystem::temp_directory_path());
  write_file(scratch.path() / "drawing.dxf", text);
  try {
    return read_dxf_lines(scratch.path() / "drawing.dxf");
  } catch (const Error& error) {
    throw Error(error.problem(), error.remedy());
  }
}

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

Reply lines_over_result(const JobHeader& job, const Fitting& fitting, const ReliefMeshOf& relief_of,
                        const Json& element, const std::string& dxf) {
  const FlatImage image(element);
  return LineProjector(image.camera,
                       {image.camera, image.meshes(fitting, relief_of), image.origin, image.range})
      .project(dxf.empty() ? lines_of_job(job, fitting) : lines_of_dxf(dxf));
}

std::optional<Eigen::Vector3d> point_in_view(const Fitting& fitting, const ReliefMeshOf& relief_of,
                                             const Json& element, const Eigen::Vector2d& px) {
  const FlatImage image(element);
  const Eigen::Vector3d start = image.origin + px.x() * image.x_step + px.y() * image.y_step;
  const double start_depth = image.direction.dot(start);
  double nearest = INFINITY;
  for (const auto& [number, mesh] : image.meshes(fitting, relief_of)) {
    for (std::size_t face = 0; face < mesh->faces.size(); ++face) {
      const Eigen::Vector3d a = mesh->corner(face, 0) - start, b = mesh->corner(face, 1) - start,
                            c = mesh->corner(face, 2) - start;
      Eigen::Vector3d weights(b.cross(c).dot(image.direction), c.cross(a).dot(image.direction),
                              a.cross(b).dot(image.direction));
      weights /= weights.sum();
      if (!weights.allFinite() || weights.minCoeff() < -1e-9) continue;
      const double depth = image.direction.dot(weights[0] * a + weights[1] * b + weights[2] * c);
      if (start_depth + depth >= image.range[0] && start_depth + depth <= image.range[1]) {
        nearest = std::min(nearest, depth);
      }
    }
  }
  if (std::isinf(nearest)) return std::nullopt;
  return start + nearest * image.direction;
}

}  // namespace recto::studio
