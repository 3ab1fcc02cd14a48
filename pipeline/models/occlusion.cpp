#include "pipeline/models/occlusion.hpp"

#include <fmt/core.h>

#include "host/base/text.hpp"
#include "host/geometry/polygon.hpp"
#include "host/geometry/resection.hpp"
#include "host/surface/shadows.hpp"
#include "host/surface/shared_wall.hpp"
#include "pipeline/planes/view_item.hpp"

namespace recto {
namespace {

// The other surfaces that reach before one side of a plane.
SurfaceMeshes meshes_before(const ModelJob& model, const ModelSurface& surface, bool front,
                            std::span<const ModelSurface> surfaces) {
  const Plane& plane = model.placed.planes[surface.number].plane();
  SurfaceMeshes meshes;
  for (const ModelSurface& other : surfaces) {
    if (&other == &surface || !other.occluder) continue;
    const double lowest = surface.pixel_size + surface.roughness;
    const auto is_before = [&](const Eigen::Vector3d& vertex) {
      return (front ? 1 : -1) * plane.distance(vertex) > lowest;
    };
    if (std::ranges::any_of(other.occluder->vertices, is_before))
      meshes[other.number] = other.occluder;
  }
  return meshes;
}

std::uint64_t fingerprint_of_meshes(const SurfaceMeshes& meshes) {
  Fingerprint hash;
  for (const auto& [number, mesh] : meshes) add_to(hash, *mesh);
  return hash.value();
}

class PlaneOcclusion {
 public:
  PlaneOcclusion(const ModelJob& model, const ModelSurface& surface, bool front,
                 std::span<const ModelSurface> surfaces)
      : model_(model),
        surface_(surface),
        surfaces_(surfaces),
        layout_(model.placed.layouts[surface.number].value()),
        before_{.meshes = meshes_before(model, surface, front, surfaces),
                .slack = slack_of_planes(surfaces)} {
    if (before_.meshes.empty()) return;
    before_.tolerance = surface.settings.texture.occlusion_tolerance.value_or(surface.roughness);
    if (!surface.settings.mosaic)
      before_.geometry_fingerprint = fingerprint_of_meshes(before_.meshes);
  }

  void test(const SurfaceView& view, const Viewpoints& viewpoints, PlannedItem& item) const {
    if (before_.meshes.empty()) return;
    // A lens's blur and a camera's error reach a few pixels past an outline.
    const double resolved = resolved_size(view);
    Obstacles obstacles = before_;
    obstacles.tolerance += 3 * resolved;
    obstacles.blur_px = int(std::clamp(std::ceil(2 * resolved / layout_.pixel_size), 1.0, 32.0));
    const auto viewpoint = viewpoints.find(view.photo);
    if (viewpoint == viewpoints.end()) {
      // A mosaic says so itself.
      if (!surface_.settings.mosaic) warn_if_untested(view, std::move(obstacles), item);
      return;
    }
    obstacles.eye = centre_of(viewpoint->second);
    const std::vector<std::string> warnings = drop_open_planes(view, obstacles);
    if (!surface_.settings.mosaic) {
      SurfaceLayout layout = layout_;
      layout.obstacles = std::make_shared<const Obstacles>(std::move(obstacles));
      item = plan_view(view, layout, model_.survey(), model_.placed.image);
    }
    for (const std::string& warning : warnings) add_warning(warning, item);
  }

 private:
  // A skipped item is reported as it was when it ran.
  static void add_warning(const std::string& warning, PlannedItem& item) {
    item.findings.warnings.push_back(warning);
    item.fingerprint.add(warning);
  }

  std::vector<std::string> drop_open_planes(const SurfaceView& view, Obstacles& obstacles) const {
    std::vector<std::string> warnings;
    for (const auto& [other, mesh] : before_.meshes) {
      const double slack = obstacles.tolerance + slack_of(obstacles.slack, other);
      if (surfaces_[other].relief ||
          !is_seen_through(model_, other, *view.photo, view.surface->roles, obstacles.eye, slack))
        continue;
      obstacles.meshes.erase(other);
      // Points that are no plane at all have their own warning.
      if (model_.placed.planes[other].relief_warning) continue;
      warnings.push_back(fmt::format(
          "its marks are seen through the area among the points of \"{}\", so what that surface "
          "hides is not known. Give it a `perimeter`, and a `hole` for each opening.",
          surfaces_[other].settings.name));
    }
    return warnings;
  }

  // The marks do tell the camera's place but for its focal length, so a wide and a long one are
  // tried.
  void warn_if_untested(const SurfaceView& view, Obstacles obstacles, PlannedItem& item) const {
    constexpr double least_hidden_share = 0.002;
    const ViewGrid grid = coarse_grid(view.surface->plane(), layout_.known_rings[0]);
    const PhotoInfo& info = view.photo->info;
    obstacles.blur_px = 0;
    std::vector<std::string> names;
    for (const auto& [other, mesh] : before_.meshes) {
      obstacles.meshes = {{other, mesh}};
      const auto hides_with = [&](double diagonals) {
        obstacles.eye = rough_eye(view, diagonals * std::hypot(info.width, info.height));
        return shadows_on(grid, obstacles).share_of_image() > least_hidden_share;
      };
      if (std::ranges::any_of(std::array{0.4, 0.8, 2.0}, hides_with))
        names.push_back('"' + surfaces_[other].settings.name + '"');
    }
    if (names.empty()) return;
    add_warning(
        fmt::format("occlusion was not tested, though {} may stand in front: marks on one "
                    "plane do not tell where a photo was taken. Mark points in front of the "
                    "plane too, or give the lens.",
                    list_in_words(names, "or", 3)),
        item);
  }

  const ModelJob& model_;
  const ModelSurface& surface_;
  std::span<const ModelSurface> surfaces_;
  const SurfaceLayout& layout_;
  Obstacles before_;
};

bool has_photo_of_side(const ModelJob& model, const ModelSurface& plane, bool front) {
  return std::ranges::any_of(plane.photos, [&](const SurfacePhoto& placed) {
    return model.placed.views[placed.item].sees_front() == front;
  });
}

}  // namespace

SurfaceView view_of(const ModelJob& model, const SurfacePhoto& placed) {
  return model.placed.views[placed.item].whole(model.survey());
}

void add_to(Fingerprint& hash, const Mesh& mesh) {
  for (const auto bytes : {as_bytes(std::span(mesh.vertices)), as_bytes(std::span(mesh.faces))}) {
    hash.add({reinterpret_cast<const char*>(bytes.data()), bytes.size()});
  }
}

bool is_seen_through(const ModelJob& model, int number, const Photo& photo,
                     const PointRoles& points, const Eigen::Vector3d& eye, double slack) {
  constexpr double rim_share = 0.05;
  if (number >= std::ssize(model.placed.planes)) return false;
  const PlaneSurface& surface = model.placed.planes[number];
  const std::optional<SurfaceLayout>& layout = model.placed.layouts[number];
  if (layout ? !layout->is_default_box : !surface.perimeter.empty()) return false;
  const std::vector<Outline> rings = known_rings(surface, layout, model.survey());
  const Plane& plane = surface.plane();
  const double of_eye = plane.distance(eye), rim = rim_share * surface.mean.extent;
  const auto is_solid_at = [&](const Eigen::Vector2d& place) {
    return std::ranges::count_if(rings,
                                 [&](auto& ring) { return polygon_contains(ring, place); }) == 1;
  };
  return std::ranges::any_of(photo.marks, [&](const PhotoMark& mark) {
    const Eigen::Vector3d& point = model.survey().positions[mark.point];
    const double behind = (of_eye > 0 ? -1 : 1) * plane.distance(point);
    if (!points.contains(mark.point) || behind <= slack) return false;
    const Eigen::Vector2d at =
        plane.to_plane(point + (eye - point) * (behind / (behind + std::abs(of_eye))));
    return is_solid_at(at + Eigen::Vector2d(rim, 0)) && is_solid_at(at - Eigen::Vector2d(rim, 0)) &&
           is_solid_at(at + Eigen::Vector2d(0, rim)) && is_solid_at(at - Eigen::Vector2d(0, rim));
  });
}

void allow_for_shared_walls(const ModelJob& model, std::span<ModelSurface> surfaces) {
  const std::size_t planes = model.placed.planes.size();
  if (surfaces.size() == planes) return;
  for (ModelSurface& surface : surfaces.first(planes)) {
    const PlaneSurface& fitted = model.placed.planes[surface.number];
    const Outline outline =
        known_rings(fitted, model.placed.layouts[surface.number], model.survey())[0];
    for (const ModelSurface& other : surfaces.subspan(planes)) {
      surface.roughness =
          std::max(surface.roughness,
                   gap_on_shared_wall(fitted.plane(), outline, *other.occluder).value_or(0));
    }
  }
}

SurfaceSlack slack_of_planes(std::span<const ModelSurface> surfaces) {
  SurfaceSlack slack;
  for (const ModelSurface& surface : surfaces) {
    if (surface.kind == "plane" && !surface.relief) slack[surface.number] = surface.roughness;
  }
  return slack;
}

bool may_be_hidden(const ModelJob& model, const ModelSurface& plane,
                   std::span<const ModelSurface> surfaces) {
  return std::ranges::any_of(std::array{true, false}, [&](bool front) {
    return has_photo_of_side(model, plane, front) &&
           !meshes_before(model, plane, front, surfaces).empty();
  });
}

void test_planes_for_occlusion(const ModelJob& model, std::span<const ModelSurface> surfaces,
                               const Viewpoints& viewpoints) {
  const std::optional<AlignSettings>& align = model.placed.settings.placing.align;
  for (const ModelSurface& surface : surfaces.first(model.placed.planes.size())) {
    for (const bool front : {true, false}) {
      if (!has_photo_of_side(model, surface, front)) continue;
      const PlaneOcclusion occlusion(model, surface, front, surfaces);
      for (const SurfacePhoto& placed : surface.photos) {
        throw_if_stopped();
        const SurfaceView& view = view_of(model, placed);
        if (view.sees_front() == front)
          occlusion.test(view, viewpoints, model.plan.items.edit(placed.item));
      }
    }
    if (!align || !align->track || !may_be_hidden(model, surface, surfaces)) continue;
    model.plan.warnings.push_back(fmt::format(
        "another surface stands in front of \"{}\", and occlusion is not tested in photos that are "
        "placed by alignment. Mark those photos, or cut what is hidden out as a `hole`.",
        surface.settings.name));
  }
}

}  // namespace recto
