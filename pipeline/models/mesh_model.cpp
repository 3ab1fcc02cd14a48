#include <fmt/core.h>

#include <utility>

#include "host/geometry/polygon.hpp"
#include "host/io/mesh/mesh_file.hpp"
#include "pipeline/models/surface_kinds.hpp"
#include "pipeline/planes/plane_outline.hpp"

namespace recto {
namespace {

std::shared_ptr<const Mesh> read_mesh_of(const ModelJob& model, ModelSurface& surface) {
  const std::filesystem::path& path = surface.settings.mesh.value();
  MeshFile file = read_mesh(path, model.survey().site());
  std::ranges::copy(file.remarks.warnings, std::back_inserter(surface.warnings));
  std::ranges::copy(file.remarks.notes, std::back_inserter(model.plan.notes));
  model.plan.inputs.push_back(path);
  const auto& repairs = file.repairs;
  surface.described.mesh = {file.mesh.faces.size(), std::size_t(repairs.degenerate_faces),
                            std::size_t(repairs.repeated_faces),
                            std::size_t(repairs.flipped_faces)};
  return std::make_shared<Mesh>(std::move(file.mesh));
}

// Its corners need not lie exactly in one plane.
std::shared_ptr<const Mesh> polygon_of(std::span<const OutlineSettings> outlines,
                                       const Survey& survey) {
  std::vector<Polyline> rings;
  for (const OutlineSettings& outline : outlines) {
    const std::vector<int> points = perimeter_points(outline, survey);
    Polyline& ring = rings.emplace_back();
    for (const int point : points) ring.push_back(survey.positions[point]);
    static_cast<void>(corners_on_plane(outline, points, fit_plane(rings[0]), survey));
  }
  return polygon_mesh(rings);
}

// A copy only if a layer still shares it. Both kinds of mesh are made without `const`.
Mesh take_mesh(ModelSurface& surface) {
  surface.occluder.reset();
  const auto mesh = std::const_pointer_cast<Mesh>(std::exchange(surface.mesh, nullptr));
  if (mesh.use_count() == 1) return std::move(*mesh);
  require_memory_for(*mesh,
                     std::span(mesh->vertices).size_bytes() + std::span(mesh->faces).size_bytes());
  return *mesh;
}

}  // namespace

std::vector<Orientation> define_mesh(const ModelJob& model, ModelSurface& surface) {
  const SurfaceSettings& settings = surface.settings;
  surface.mesh = surface.occluder =
      settings.mesh ? read_mesh_of(model, surface) : polygon_of(settings.outlines, model.survey());
  if (!surface.mesh) {
    throw Error(settings.place.location("perimeter"), "the perimeter encloses nothing",
                "List the corners of an area.");
  }
  return settings.takes_photos ? orient_photos(model, settings) : std::vector<Orientation>();
}

void lay_out_mesh(const ModelJob& model, ModelSurface& surface) {
  const int page_side_px = surface.settings.texture.page_side_px;
  const double texels = surface.mesh->area() / std::pow(surface.pixel_size, 2);
  // A texel's page is a 16-bit number, and a page may be as little as half full.
  const double limit =
      std::min(model.placed.image->max_output_pixels, 4e3 * page_side_px * page_side_px);
  if (texels > limit) {
    throw Error(
        surface.settings.place.location("pixel_size"),
        fmt::format("the texture of \"{}\" would be too large: {:.3g} gigapixels",
                    surface.settings.name, texels / 1e9),
        fmt::format("Lengths are in \"{}\". Use a pixel_size of {:g} or more.", model.job.units,
                    to_two_digits(1.1 * surface.pixel_size * std::sqrt(texels / limit))));
  }
  const AtlasOptions options{surface.pixel_size, page_side_px};
  const auto atlas = std::make_shared<const Atlas>(lay_out_atlas(take_mesh(surface), options));
  surface.mesh = surface.occluder = {atlas, &atlas->mesh};
  surface.chart = atlas_chart(atlas, options, surface.number);
  surface.geometry = {surface.mesh, [atlas](std::size_t face) { return atlas->texture_of(face); }};
}

}  // namespace recto
