#include "pipeline/models/views.hpp"

#include <fmt/core.h>

#include <Eigen/Geometry>
#include <mutex>

#include "host/base/parallel_ranges.hpp"
#include "host/base/text.hpp"
#include "pipeline/models/sources.hpp"
#include "pipeline/models/surface_kinds.hpp"
#include "pipeline/planes/photo_report.hpp"

namespace recto {
namespace {

constexpr double edge_on_cosine = 1e-6;

using Shown = std::vector<const ModelSurface*>;

Shown shown_surfaces(const ViewSettings& settings, std::span<const ModelSurface> surfaces) {
  const auto& [where, names] = settings.surfaces;
  const bool unrolls = settings.unrolled.has_value();
  Shown shown;
  const auto is_shown = [&](const ModelSurface& surface) {
    return std::ranges::count(shown, surface.number, &ModelSurface::number) > 0;
  };
  for (const std::string& name : names) {
    const ModelSurface& surface = surface_named(surfaces, name, where);
    if (is_shown(surface)) {
      throw Error(where, fmt::format("the geometry of \"{}\" is listed twice", name),
                  "A view shows a surface or one of its layers, but not both.");
    }
    shown.push_back(&surface);
  }
  for (const ModelSurface& surface : surfaces) {
    if (names.empty() && !is_shown(surface) && !surface.yields_to &&
        (surface.revolution || !unrolls))
      shown.push_back(&surface);
  }
  if (unrolls && (shown.size() != 1 || !shown[0]->revolution)) {
    throw Error(where, "an unrolled view shows one surface of revolution",
                R"(Name one with kind = "revolution", for example: surfaces = "vault")");
  }
  return shown;
}

// One source for each image, with a projector for each surface that it is on.
std::vector<RenderSource> merged_sources(const Shown& shown) {
  std::map<std::pair<std::string, int>, RenderSource> by_file;  // And by its page.
  for (const ModelSurface* surface : shown) {
    for (const RenderSource& source : surface->sources) {
      const auto [entry, is_new] =
          by_file.try_emplace({source.image.file, source.image.info.page.number}, source);
      if (is_new) continue;
      RenderSource& merged = entry->second;
      merged.projectors.push_back(source.projectors[0]);
      if (!merged.viewpoint || surface->kind != "plane") merged.viewpoint = source.viewpoint;
      if (!merged.mask) merged.mask = source.mask;
      for (const Outline& outline : source.masked_outlines) {
        if (std::ranges::count(merged.masked_outlines, outline) == 0) {
          merged.masked_outlines.push_back(outline);
        }
      }
    }
  }
  std::vector<RenderSource> sources;
  sources.reserve(by_file.size());
  for (auto& [file, source] : by_file) sources.push_back(std::move(source));
  return sources;
}

// Rows: to the right, down, and along the direction of view.
Eigen::Matrix3d view_axes(const ViewSettings& settings) {
  const Eigen::Vector3d ahead(settings.direction.data());
  const Eigen::Vector3d side = ahead.unitOrthogonal();
  // The top of the image is that of a plane which faces the viewer.
  const std::array<Eigen::Vector3d, 3> facing{Eigen::Vector3d::Zero(), side, ahead.cross(side)};
  const Eigen::Vector3d top = fit_plane(facing, Eigen::Vector3d(settings.up.data())).top;
  const Eigen::Vector3d right = ahead.cross(top).normalized();
  Eigen::Matrix3d axes;
  axes << right.transpose(), ahead.cross(right).transpose(), ahead.transpose();
  return axes.unaryExpr([](double value) { return std::abs(value) < 1e-15 ? 0 : value; });
}

[[gnu::flatten]] Eigen::AlignedBox3d extent_of_faces(const Mesh& mesh, int first, int end,
                                                     const Eigen::Matrix3d& axes,
                                                     const std::array<double, 2>& range) {
  Eigen::AlignedBox3d extent;
  for (int face = first; face < end; ++face) {
    const Eigen::Vector3d normal = mesh.area_normal(face);
    if (!(std::abs(axes.row(2).dot(normal)) > edge_on_cosine * normal.norm())) continue;
    Eigen::AlignedBox3d own;
    for (int i = 0; i < 3; ++i) own.extend((axes * mesh.corner(face, i)).eval());
    if (own.max().z() >= range[0] && own.min().z() <= range[1]) extent.extend(own);
  }
  return extent;
}

// In the view's axes: the job's `bounds`, or else around the faces that show within the range.
Eigen::AlignedBox3d view_extent(const ViewSettings& settings, const SurfaceMeshes& meshes,
                                const Eigen::Matrix3d& axes, const std::array<double, 2>& range) {
  Eigen::AlignedBox3d extent;
  std::mutex mutex;
  for (const auto& entry : meshes) {
    for_each_range(int(entry.second->faces.size()), [&](int first, int end) {
      const Eigen::AlignedBox3d own = extent_of_faces(*entry.second, first, end, axes, range);
      const std::lock_guard lock(mutex);
      extent.extend(own);
    });
  }
  if (extent.isEmpty()) {
    throw Error(
        settings.image.place.location("depth"),
        "no surface lies within this view's depth, except edge-on",
        "Check `direction`. A depth is a point's coordinate along it, so it is negative along a "
        "negative axis.");
  }
  const std::optional<std::vector<double>>& bounds = settings.bounds;
  if (!bounds) return extent;
  const Eigen::AlignedBox3d box(Eigen::Vector3d(bounds->data()),
                                Eigen::Vector3d(bounds->data() + 3));
  Eigen::AlignedBox3d framed;
  for (int i = 0; i < 8; ++i) framed.extend(axes * box.corner(Eigen::AlignedBox3d::CornerType(i)));
  framed.min().z() = extent.min().z();
  return framed;
}

void lay_out_orthophoto(const ModelJob& model, const ViewSettings& settings, const Shown& shown,
                        double resolved, ModelSurface& view) {
  SurfaceMeshes meshes;
  for (const ModelSurface* surface : shown) {
    if (surface->mesh) meshes[surface->number] = surface->mesh;
  }
  const Eigen::Matrix3d axes = view_axes(settings);
  const std::array<double, 2> range = settings.depth.value_or(std::array{-1e30, 1e30});
  const Eigen::AlignedBox3d extent = view_extent(settings, meshes, axes, range);
  const double pixel = view.pixel_size;
  const auto [width, height] =
      count_pixels(extent.sizes().head<2>(), pixel, view.settings, resolved,
                   model.placed.image->max_output_pixels, model.survey());
  const auto in_world = [&](double right, double down) -> Eigen::Vector3d {
    return axes.transpose() * Eigen::Vector3d(extent.min().x() + right * pixel,
                                              extent.min().y() + down * pixel,
                                              std::max(extent.min().z(), range[0]));
  };
  const ViewGrid grid{in_world(0.5, 0.5), pixel * axes.row(0), pixel * axes.row(1), width, height};
  view.grid = image_grid_of(grid);
  view.chart = view_chart(meshes, grid);
  view.chart.least_depth = range[0];
  view.chart.most_depth = range[1];
  view.epsg = map_code_of(model, settings.epsg, view);

  view.described.direction = coordinates(axes.row(2));
  view.described.depth = settings.depth;
  for (const auto& [right, down] : {std::pair(0, 0), {width, 0}, {width, height}, {0, height}}) {
    view.described.perimeter.push_back(coordinates(in_world(right, down)));
  }
}

}  // namespace

const ModelSurface& surface_named(std::span<const ModelSurface> surfaces, const std::string& name,
                                  const Location& where) {
  std::vector<std::string> names;
  for (const ModelSurface& surface : surfaces) {
    if (composed(surface.settings.name) == composed(name)) return surface;
    names.push_back(surface.settings.name);
  }
  throw Error(where, fmt::format("there is no surface \"{}\"", name),
              fmt::format("Did you mean \"{}\"? The surfaces are {}.",
                          nearest_name(name, names).value_or(""), list_in_words(names)));
}

ModelSurface define_view(const ModelJob& model, const ViewSettings& settings,
                         std::span<const ModelSurface> surfaces) {
  ModelSurface view{settings.image, settings.unrolled ? "unrolled" : "ortho"};
  model.plan.claim_name(view.settings.name, view.settings.place.location("name"));
  const Shown shown = shown_surfaces(settings, surfaces);
  view.sources = merged_sources(shown);
  if (const TextureSettings& texture = view.settings.texture; texture.names_own_photos) {
    const std::set<const Photo*> named = photos_named(model, texture.photos);
    std::erase_if(view.sources, [&](const RenderSource& source) {
      return std::ranges::count(named, source.name, &Photo::name) == 0;
    });
  }
  choose_blending(model, view);
  double finest = INFINITY;
  std::vector<std::string> names;
  for (const ModelSurface* surface : shown) {
    if (surface->pixel_size > 0) finest = std::min(finest, surface->pixel_size);

    for (const std::string& warning : surface->warnings) {
      view.warnings.push_back(fmt::format("from \"{}\": {}", surface->settings.name, warning));
    }
    view.left_out.insert(surface->left_out.begin(), surface->left_out.end());
    names.push_back(surface->settings.name);
    if (surface->could_have_relief()) view.shown_without_relief.push_back('"' + names.back() + '"');
  }
  if (std::isinf(finest)) view.sources.clear();
  view.pixel_size = view.settings.pixel_size.value_or(finest);
  if (!view.sources.empty() && settings.unrolled) {
    view.number = shown[0]->number;
    view.revolution = shown[0]->revolution;
    view.relief = shown[0]->relief;
    view.described = shown[0]->described;
    unroll_revolution(model, view, *settings.unrolled);
  } else if (!view.sources.empty()) {
    lay_out_orthophoto(model, settings, shown, finest, view);
  }
  if (settings.overlay) add_overlay(model, *settings.overlay, view);
  view.described.surfaces = std::move(names);
  return view;
}

}  // namespace recto
