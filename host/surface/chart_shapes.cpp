#include "host/surface/chart_shapes.hpp"

#include <Eigen/Geometry>

#include "host/base/stop.hpp"

namespace recto {
namespace {

// How far the flat faces of an unrolled chart may put a texel from its true place.
constexpr double facet_error_px = 0.1;

std::array<Eigen::Vector3d, 3> corners_of(const Mesh& mesh, std::size_t face) {
  return {mesh.corner(face, 0), mesh.corner(face, 1), mesh.corner(face, 2)};
}

// Numbers the sets of faces that hang together, and returns how many there are.
int number_sheets(const Mesh& mesh, std::vector<int>& sheet_of) {
  const std::vector<std::array<int, 3>> neighbours = face_neighbours(mesh);
  // At first each face points to an earlier one of its sheet, or to itself.
  sheet_of.resize(mesh.faces.size());
  const auto first_with = [&](int face) {
    while (sheet_of[face] != face) face = sheet_of[face] = sheet_of[sheet_of[face]];
    return face;
  };
  for (int face = 0; face < std::ssize(sheet_of); ++face) {
    if (face % faces_between_polls == 0) throw_if_stopped();
    int first = sheet_of[face] = face;
    for (const int next : neighbours[face]) {
      if (next < 0 || next > face) continue;
      const int other = first_with(next);
      sheet_of[std::max(first, other)] = std::min(first, other);
      first = std::min(first, other);
    }
  }
  int count = 0;
  for (int face = 0; face < std::ssize(sheet_of); ++face)
    sheet_of[face] = sheet_of[face] == face ? count++ : sheet_of[sheet_of[face]];
  return count;
}

// The faces of some meshes, one mesh after another, as a grid shows them.
class ViewedFaces {
 public:
  ViewedFaces(const SurfaceMeshes& meshes, const ViewGrid& grid)
      : grid_(grid),
        direction_(grid.x_step.cross(grid.y_step).normalized()),
        per_step_(1 / grid.x_step.squaredNorm()) {
    std::size_t end = 0;
    for (const auto& [surface, mesh] : meshes)
      parts_.push_back({end += mesh->faces.size(), surface, mesh});
  }

  [[gnu::flatten]] ChartFace operator()(std::size_t index) const {
    const auto& [end, surface, mesh] = *std::ranges::upper_bound(parts_, index, {}, &Part::end);
    const std::array<Eigen::Vector3d, 3> world =
        corners_of(*mesh, index + mesh->faces.size() - end);
    return {0,
            {px_of(world[0]), px_of(world[1]), px_of(world[2])},
            world,
            {direction_.dot(world[0]), direction_.dot(world[1]), direction_.dot(world[2])},
            surface};
  }

 private:
  struct Part {
    std::size_t end;
    int surface;
    std::shared_ptr<const Mesh> mesh;
  };

  Eigen::Vector2d px_of(const Eigen::Vector3d& point) const {
    const Eigen::Vector3d offset = (point - grid_.origin) * per_step_;
    return {grid_.x_step.dot(offset), grid_.y_step.dot(offset)};
  }

  ViewGrid grid_;
  Eigen::Vector3d direction_;
  double per_step_;
  std::vector<Part> parts_;
};

}  // namespace

ChartShape orthographic_chart(const SurfaceMeshes& meshes, const ViewGrid& grid) {
  ChartShape shape{.pages = {{0, 0, grid.width, grid.height}},
                   .face = ViewedFaces(meshes, grid),
                   .texel_size = grid.x_step.norm()};
  Bounds bounds;
  for (const auto& [surface, mesh] : meshes) {
    shape.face_count += mesh->faces.size();
    bounds.add(mesh->vertices);
  }
  shape.origin = bounds.centre();
  return shape;
}

ChartShape view_chart(const SurfaceMeshes& meshes, const ViewGrid& grid) {
  ChartShape shape = orthographic_chart(meshes, grid);
  const auto sheet_of = std::make_shared<std::vector<int>>();
  sheet_of->reserve(shape.face_count);
  int sheets = 0;
  for (const auto& [surface, mesh] : meshes) {
    std::vector<int> own;
    const int count = number_sheets(*mesh, own);
    for (const int sheet : own) sheet_of->push_back(sheets + sheet);
    sheets += count;
  }
  shape.sheet_count = 2 * sheets;
  shape.view_direction = grid.x_step.cross(grid.y_step).normalized();
  shape.face = [sheet_of, unnumbered = ViewedFaces(meshes, grid)](std::size_t index) {
    ChartFace face = unnumbered(index);
    face.sheet = 2 * (*sheet_of)[index] + (twice_area(face.px) > 0 ? 1 : 0);
    return face;
  };
  return shape;
}

ChartShape atlas_chart(const std::shared_ptr<const Atlas>& atlas, const AtlasOptions& options,
                       int surface) {
  const Mesh& mesh = atlas->mesh;
  Bounds bounds;
  bounds.add(mesh.vertices);
  const auto sheet_of = std::make_shared<std::vector<int>>();
  ChartShape shape{.face_count = mesh.faces.size(),
                   .origin = bounds.centre(),
                   .texel_size = options.texel_size,
                   .padding_px = options.padding_px,
                   .sheet_count = number_sheets(mesh, *sheet_of)};
  for (const AtlasPage& page : atlas->pages) shape.pages.push_back({0, 0, page.width, page.height});
  shape.face = [=](std::size_t index) __attribute__((flatten)) {
    const FaceTexture texture = atlas->texture_of(index);
    const AtlasPage& page = atlas->pages[texture.page];
    const auto px_of = [&](int corner) -> Eigen::Vector2d {
      const Eigen::Vector2f& share = texture.corners[corner];
      return {double(share.x()) * page.width - 0.5, double(share.y()) * page.height - 0.5};
    };
    return ChartFace{.page = texture.page,
                     .px = {px_of(0), px_of(1), px_of(2)},
                     .world = corners_of(atlas->mesh, index),
                     .surface = surface,
                     .sheet = (*sheet_of)[index]};
  };
  return shape;
}

ChartShape unrolled_chart(const Unrolling& unrolling, int width_px, int height_px, int surface) {
  const Revolution& revolution = unrolling.revolution();
  const double texel_size = unrolling.size().y() / height_px;
  const Facets facets = revolution.facets(facet_error_px * texel_size);
  const std::size_t columns = facets.columns;
  const Eigen::Vector2d middle(revolution.width() / 2, revolution.height() / 2);
  ChartShape shape{.pages = {{0, 0, width_px, height_px}},
                   .face_count = 2 * columns * (facets.rows.size() - 1),
                   .origin = revolution.point_at(middle).position,
                   .texel_size = texel_size};
  shape.face = [=](std::size_t index) {
    const std::size_t column = index / 2 % columns, row = index / 2 / columns, upper = index % 2;
    const std::size_t nodes[3][2] = {
        {column, row}, {column + 1, row + 1}, {column + 1 - upper, row + upper}};
    ChartFace face{.surface = surface};
    for (int i = 0; i < 3; ++i) {
      const Eigen::Vector2d at(
          unrolling.revolution().width() * double(nodes[i][0]) / double(columns),
          facets.rows[nodes[i][1]]);
      face.world[i] = unrolling.revolution().point_at(at).position;
      face.px[i] = unrolling.pixel_at(unrolling.place_of(at), width_px, height_px);
    }
    return face;
  };
  return shape;
}

}  // namespace recto
