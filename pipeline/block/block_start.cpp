#include <algorithm>
#include <cmath>
#include <map>

#include "host/geometry/blunders.hpp"
#include "pipeline/block/block_state.hpp"
#include "pipeline/block/find_ties.hpp"
#include "pipeline/photos/known_lenses.hpp"
#include "pipeline/photos/photo_camera.hpp"

namespace recto {
namespace {

// EXIF's focal length is rounded, and the photo may have been cropped since.
BlockLens estimated_lens(const PhotoInfo& info, std::optional<Lens<double>> given,
                         LensPolicy policy) {
  constexpr double usual_diagonals = 0.8, sigma_of_stated = 0.15, sigma_of_usual = 0.5;
  const double diagonal_px = std::hypot(info.width, info.height);
  const std::optional<double> stated_px = given ? given->fx : nominal_focal_px(info);
  BlockLens lens{
      given.value_or(plain_lens(info.width, info.height,
                                stated_px.value_or(usual_diagonals * diagonal_px) / diagonal_px)),
      info.width, info.height, lens_prior(policy == LensPolicy::none ? focal_term : ~skew_term)};
  // Photos of one wall hardly show the principal point, and would let it wander.
  lens.prior.sigma.segment<2>(2) *= 0.4;
  lens.prior.mean[0] = std::log(lens.lens.fx);
  lens.prior.sigma[0] = stated_px ? sigma_of_stated : sigma_of_usual;
  if (given) lens.prior.mean = LensScale(info.width, info.height).terms_of(*given);
  // The adjuster has no terms for these.
  if (given && (given->is_rational() || given->fisheye)) lens.prior = {};
  return lens;
}

}  // namespace

Network start_network(std::span<Photo> photos, const LensSettings& settings,
                      const KnownLenses* lenses) {
  Network network{.lenses = {{plain_lens(1, 1, 1), 1, 1}}};  // For the photos that take no part.
  std::map<std::uint64_t, int> lens_of;
  for (Photo& photo : photos) {
    NetworkPhoto& own = network.photos.emplace_back();
    if (!can_be_tied(photo)) continue;
    const PhotoInfo& info = photo.info;
    if (photo.camera && !photo.camera->has_lens) photo.camera.reset();
    BlockLens lens = estimated_lens(
        info, photo.camera ? std::optional(photo.camera->lens) : std::nullopt, settings.policy);
    try {
      if (lenses != nullptr) lens.lens = lenses->for_photo(photo).lens, lens.prior = {};
    } catch (const Error& error) {
      photo.failure = error.what();
      continue;
    }
    Fingerprint key;
    add_to(key.add(camera_key(info)), lens.lens);
    const auto [entry, is_new] = lens_of.emplace(key.value(), int(network.lenses.size()));
    if (is_new) network.lenses.push_back(lens);
    own.lens = entry->second;
    if (photo.camera)
      own.is_oriented = true, own.camera_from_world = photo.camera->camera_from_world;
  }
  return network;
}

void add_marks(const Survey& survey, std::span<const Photo> photos, std::optional<double> sigma_px,
               double point_sigma, Network& network) {
  const PointRoles roles = survey.all_points();
  std::map<int, Track> tracks;
  for (int i = 0; i < std::ssize(photos); ++i) {
    if (!can_be_tied(photos[i])) continue;
    const double own_sigma_px =
        sigma_px.value_or(usual_noise_px(photos[i].info.width, photos[i].info.height));
    for (const auto& [point, px] : photos[i].marks) {
      const auto role = roles.find(point);
      if (role == roles.end() || role->second == PointRole::control)
        tracks[point].views.push_back({px, i, -1, float(own_sigma_px)});
    }
  }
  std::vector<Eigen::Vector3d> surveyed;
  for (auto& [point, track] : tracks) {
    track.mark = point;
    network.tracks.push_back(std::move(track));
    if (!survey.has_position(point)) continue;
    const auto own = survey.sigmas.find(point);
    const Eigen::Array3d stated =
        own == survey.sigmas.end() ? Eigen::Vector3d::Constant(NAN) : own->second;
    // A sigma of 0 means a point that is held.
    network.control[point] = {surveyed.emplace_back(survey.positions[point]),
                              stated.isNaN().select(point_sigma, stated.max(0.01 * point_sigma))};
  }
  if (!surveyed.empty()) network.control_reach = gross_share * extent_of(surveyed);
}

}  // namespace recto
