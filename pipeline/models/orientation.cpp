#include "pipeline/models/orientation.hpp"

#include <Eigen/LU>

#include "host/base/parallel.hpp"
#include "host/base/stop.hpp"
#include "host/base/text.hpp"

namespace recto {
namespace {

void resect_with_lens_file(Orientation& orientation, const KnownLenses& lenses) {
  throw_if_stopped();
  const PhotoInfo& info = orientation.photo->info;
  try {
    orientation.fit = resect_with_known_lens(
        orientation.control, lenses.for_photo(*orientation.photo).lens, info.width, info.height);
  } catch (const Error& error) {
    orientation.lens_failure = error.what();
  }
}

void resect_one_camera(const std::vector<Orientation*>& sharing, LensPolicy policy) {
  std::vector<std::vector<SpaceMatch>> matches;
  matches.reserve(sharing.size());
  for (const Orientation* orientation : sharing) matches.push_back(orientation->control);
  const PhotoInfo& info = sharing[0]->photo->info;
  std::vector<Resection> fits = resect_with_unknown_lens(matches, info.width, info.height, policy);
  for (std::size_t i = 0; i < fits.size(); ++i) sharing[i]->fit = std::move(fits[i]);
}

PointRoles further_group(SurfaceSettings surface, const std::string& group, const Survey& survey) {
  surface.group = composed(group);
  try {
    return members_of(surface, survey);
  } catch (const Error& error) {
    throw Error(surface.place.location("orient_by"), error.problem(), error.remedy());
  }
}

}  // namespace

bool shows_mirrored(const Camera& camera) {
  return camera.camera_from_world.leftCols<3>().determinant() * camera.lens.fx * camera.lens.fy < 0;
}

std::vector<Orientation> orient_photos(const ModelJob& model, std::span<const Photo* const> photos,
                                       const PointRoles& roles) {
  std::vector<Orientation> all;
  for (const Photo* photo : photos) {
    Orientation one{photo};
    for (const PhotoMark& mark : photo->marks) {
      const auto role = roles.find(mark.point);
      if (role == roles.end()) continue;
      (role->second == PointRole::check ? one.checks : one.control)
          .push_back({model.survey().positions[mark.point], mark.px, mark.point});
    }
    if (photo->camera) {
      one.method = OrientedBy::known_camera;
      one.fit.camera = photo->camera;
    }
    if (photo->camera || !one.control.empty() || !one.checks.empty()) all.push_back(std::move(one));
  }
  std::map<std::string, std::vector<Orientation*>> cameras;
  for (Orientation& one : all) {
    if (!one.fit.camera) cameras[camera_key(one.photo->info)].push_back(&one);
  }
  for (const auto& camera : cameras) {
    const std::vector<Orientation*>& sharing = camera.second;
    if (const KnownLenses* lenses = model.placed.lenses.get()) {
      for_each_in_parallel(int(sharing.size()),
                           [&](int i) { resect_with_lens_file(*sharing[i], *lenses); });
    } else {
      resect_one_camera(sharing, model.placed.settings.lens.policy);
    }
  }
  return all;
}

std::vector<Orientation> orient_photos(const ModelJob& model, const SurfaceSettings& surface) {
  std::vector<const Photo*> readable;
  for (const Photo& photo : model.placed.photos) {
    if (!photo.failure && !photo.untied) readable.push_back(&photo);
  }
  PointRoles roles = members_of(surface, model.survey());
  for (const auto& group : surface.orient_by.names) {
    // The surface's own check points stay out of the fit.
    for (const auto& [point, role] : further_group(surface, group, model.survey())) {
      if (role == PointRole::control) roles.emplace(point, role);
    }
  }
  std::vector<Orientation> all = orient_photos(model, readable, roles);
  judge_attitudes(all, model);
  return all;
}

std::map<const Photo*, Camera> find_viewpoints(const ModelJob& model,
                                               std::span<const Photo* const> photos) {
  // These cameras place no texture, so check points may take part and stay independent.
  PointRoles roles = model.survey().all_points();
  for (auto& [point, role] : roles) role = PointRole::control;
  std::map<const Photo*, Camera> viewpoints;
  for (Orientation& one : orient_photos(model, photos, roles)) {
    const PhotoInfo& info = one.photo->info;
    if (const std::optional<double> focal = nominal_focal_px(info); focal && !one.fit.camera) {
      const Lens<double> lens{*focal, *focal, (info.width - 1) / 2.0, (info.height - 1) / 2.0};
      one.fit = resect_with_known_lens(one.control, lens, info.width, info.height);
    }
    if (one.fit.camera && !one.fit.fits_poorly) viewpoints[one.photo] = *one.fit.camera;
  }
  return viewpoints;
}

}  // namespace recto
