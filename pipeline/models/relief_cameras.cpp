#include "pipeline/models/relief_cameras.hpp"

#include <fmt/core.h>

#include <Eigen/Geometry>
#include <Eigen/LU>

#include "host/base/text.hpp"
#include "pipeline/models/orientation.hpp"

namespace recto {
namespace {

// From the points to their marks' rays, since the surface no longer stands between them.
PhotoFit fit_in_space(const Orientation& orientation, const Camera& camera) {
  const Eigen::Matrix3d world_from_camera = camera.camera_from_world.leftCols<3>().inverse();
  const auto rms_of = [&](std::span<const SpaceMatch> matches, std::span<const int> left_out) {
    Eigen::Array2d squares = Eigen::Array2d::Zero();
    double count = 0;
    for (int i = 0; i < std::ssize(matches); ++i) {
      if (std::ranges::binary_search(left_out, i)) continue;
      const auto& [position, px, point] = matches[i];
      const Eigen::Vector3d ray = (world_from_camera * ray_of(camera.lens, px)).normalized();
      squares += Eigen::Array2d(residual_px(camera, position, px).squaredNorm(),
                                ray.cross(position - centre_of(camera)).squaredNorm());
      ++count;
    }
    return Eigen::Array2d((squares / count).sqrt());
  };
  const Eigen::Array2d checks = rms_of(orientation.checks, {}),
                       control = rms_of(orientation.control, orientation.fit.left_out);
  const Photo& photo = *orientation.photo;
  PhotoFit fit{checks[0], checks[1],
               std::fmax(std::fmax(checks[1], control[1]),
                         photo.block_error ? photo.block_error->units : NAN),
               photo.warnings};
  std::ranges::copy(photo.info.common().warnings, std::back_inserter(fit.warnings));
  return fit;
}

bool may_become_block(const PhotoSettings& settings) {
  const auto& [align, target, shape] = settings.placing;
  return !settings.block && !align && !target && settings.archive.cameras.empty();
}

}  // namespace

void ask_for_block_if_fits_failed(const ModelJob& model) {
  if (!may_become_block(model.placed.settings)) return;
  for (const KeptView& view : model.placed.views) {
    if (view.failure && view.surface->settings.relief)
      throw BlockWanted(view.surface->settings.place);
  }
}

void orient_for_relief(const ModelJob& model, ModelSurface& surface) {
  std::vector<const Photo*> photos;
  photos.reserve(surface.photos.size());
  for (const SurfacePhoto& placed : surface.photos) photos.push_back(placed.photo);
  std::map<std::string, Orientation> by_name;
  for (Orientation& one : orient_photos(model, photos, model.survey().all_points())) {
    if (one.fit.camera && !one.fit.fits_poorly) by_name.emplace(one.photo->name, std::move(one));
  }
  std::vector<std::string> lacking;
  for (RenderSource& source : surface.sources) {
    const auto found = by_name.find(source.name);
    if (found == by_name.end()) {
      lacking.push_back(source.name);
      continue;
    }
    Projector& projector = source.projectors[0];
    Camera& camera = projector.camera;
    if (!surface.revolution) {
      camera = found->second.fit.camera.value();
      camera.width_px = source.frame.width_px, camera.height_px = source.frame.height_px;
      projector.is_mirrored = shows_mirrored(camera);
      projector.eye = centre_of(camera);
      source.viewpoint = camera;
    }
    projector.fit = std::make_shared<const PhotoFit>(fit_in_space(found->second, camera));
  }
  // Those of a surface of revolution are in space already, also where a silhouette has put them.
  if (surface.revolution || lacking.empty()) return;
  if (may_become_block(model.placed.settings) && surface.sources.size() > 1)
    throw BlockWanted(surface.settings.place);
  std::erase_if(surface.sources,
                [](const RenderSource& source) { return !source.projectors[0].fit; });
  surface.warnings.push_back(
      fmt::format("its relief does without {}: marks on one plane do not tell where a photo was "
                  "taken. Mark six points that are spread in depth, or give the lens.",
                  list_in_words(lacking, "and", 5)));
}

}  // namespace recto
