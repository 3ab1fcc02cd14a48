#include "studio/tie_rays.hpp"

#include <map>

#include "pipeline/photos/photo_marks.hpp"

namespace recto::studio {

// The block has dropped the marks that it could not place, so they are read again.
TieRays::TieRays(const OrientedPhotos& block) {
  constexpr std::size_t most_rays = 100;  // More are another program's, and not for marking.
  if (block.survey.index_of.size() == block.survey.ids.size()) return;
  std::vector<Photo> photos = block.photos;
  for (Photo& photo : photos) photo.marks.clear();
  Survey marked;
  Plan unused;
  attach_marks(block.settings.control, marked, photos, unused, nullptr, true);
  std::map<int, Ray> by_point;
  for (const Photo& photo : photos) {
    for (const auto& [point, px] : photo.marks) {
      if (!photo.camera || block.survey.find(marked.ids[point]) || by_point.size() == most_rays)
        continue;
      const Camera& camera = *photo.camera;
      const Eigen::Vector3d direction =
          camera.camera_from_world.leftCols<3>().transpose() * ray_of(camera.lens, px);
      by_point.insert(
          {point, {marked.ids[point], photo.name, centre_of(camera), direction.normalized()}});
    }
  }
  for (auto& [point, ray] : by_point) rays_.push_back(std::move(ray));
}

// Seen from here, a ray sweeps from the direction of its start to its own.
std::vector<TieRay> TieRays::in(const Photo& photo) const {
  constexpr int steps = 200;
  std::vector<TieRay> shown;
  if (!photo.camera) return shown;
  const Eigen::Vector3d eye = centre_of(*photo.camera);
  for (const auto& [id, marked_in, start, direction] : rays_) {
    if (marked_in == photo.name) continue;
    const Eigen::Vector3d to_start = (start - eye).normalized();
    TieRay ray{id};
    for (int i = 0; i <= steps; ++i) {
      const Eigen::Vector3d seen = (steps - i) * to_start + i * direction;
      if (const auto px = pixel_in_image(*photo.camera, eye + seen)) ray.pixels.push_back(*px);
    }
    if (ray.pixels.size() > 1) shown.push_back(std::move(ray));
  }
  return shown;
}

}  // namespace recto::studio
