#include <algorithm>
#include <cmath>
#include <numbers>

#include "host/geometry/statistics.hpp"
#include "pipeline/block/block_state.hpp"
#include "pipeline/photos/photo_camera.hpp"

namespace recto {
namespace {

Xyz shortened(const Eigen::Vector3d& values) {
  return {recto::shortened(values.x()), recto::shortened(values.y()), recto::shortened(values.z())};
}
using recto::shortened;

BlockLensResult describe_block_lens(const BlockLens& own, const LensCovariance& covariance,
                                    const PhotoInfo& info) {
  using Term = std::pair<const char*, double Lens<double>::*>;
  // In the order of a LensVector.
  constexpr std::array<Term, 9> terms{{{"fx", &Lens<double>::fx},
                                       {"fy", &Lens<double>::fy},
                                       {"cx", &Lens<double>::cx},
                                       {"cy", &Lens<double>::cy},
                                       {"k1", &Lens<double>::k1},
                                       {"k2", &Lens<double>::k2},
                                       {"k3", &Lens<double>::k3},
                                       {"p1", &Lens<double>::p1},
                                       {"p2", &Lens<double>::p2}}};
  const LensScale scale(own.width_px, own.height_px);
  BlockLensResult result{describe_camera(info)};
  for (int i = 0; const auto& [name, member] : terms) {
    result.terms.emplace_back(name, own.lens.*member);
    const bool is_solved = covariance(i, i) > 0;
    ++i;
    if (!is_solved) continue;
    // What is reported depends on several unknowns: k1 grows with the square of the focal length.
    constexpr double step = 1e-6;
    LensVector gradient;
    for (int term = 0; term < lens_term_count; ++term) {
      const LensVector moved = scale.terms_of(own.lens) + step * LensVector::Unit(term);
      gradient[term] = (scale.lens_of(moved, false).*member - own.lens.*member) / step;
    }
    result.sigmas.emplace_back(name, shortened(std::sqrt(gradient.dot(covariance * gradient))));
  }
  return result;
}

void report_cameras(BlockState& state) {
  const Network& network = *state.network;
  const NetworkQuality& quality = state.settlement.quality;
  BlockResult& result = state.result;
  std::map<int, int> place_of_lens, place_of_photo;
  for (const int photo : network.oriented_photos()) {
    const Camera camera = network.camera(photo);
    const CameraQuality& own = quality.cameras[photo];
    const int lens = network.photos[photo].lens;
    const auto [place, is_new] = place_of_lens.emplace(lens, int(result.lenses.size()));
    if (is_new)
      result.lenses.push_back(describe_block_lens(network.lenses[lens], quality.lenses[lens],
                                                  state.photos[photo].info));
    ++result.lenses[place->second].photos;
    place_of_photo[photo] = int(result.cameras.size());
    const Eigen::Vector3d centre = network.centre(photo);
    BlockCameraResult& added = result.cameras.emplace_back(
        BlockCameraResult{state.photos[photo].name,
                          {centre.x(), centre.y(), centre.z()},
                          shortened(own.sigma),
                          shortened(own.turn_sigma_rad * 180 / std::numbers::pi),
                          shortened(own.error),
                          shortened(own.rms_px),
                          own.ties,
                          own.marks,
                          place->second,
                          shortened(camera.lens.fx),
                          {camera.width_px, camera.height_px}});
    for (int i = 0; i < 9; ++i)
      added.rotation.push_back(shortened(camera.camera_from_world(i / 3, i % 3)));
  }
  for (const auto& [first, second, ties] : links_of(network, true))
    result.links.push_back({place_of_photo[first], place_of_photo[second], ties});
}

// By its marks alone, whether it is control or not. Rays that meet at under five degrees tell only
// the error across them: along them it would be their own noise, a dozen times over.
BlockPointResult measure_point(const Network& network, const std::vector<TrackView>& views,
                               const Eigen::Vector3d& surveyed) {
  const std::optional<Eigen::Vector3d> found =
      network.intersection(views, 5 * std::numbers::pi / 180);
  Eigen::Vector3d error = found.value_or(surveyed) - surveyed;
  double squares_px2 = 0;
  for (const TrackView& view : views) {
    squares_px2 += network.residual_px(view, surveyed).squaredNorm();
    if (!found) error += network.to_ray(view, surveyed) / double(views.size());
  }
  return {.marks = int(views.size()),
          .position = {surveyed.x(), surveyed.y(), surveyed.z()},
          .error = shortened(error),
          .error_units = shortened(error.norm()),
          .error_px = shortened(std::sqrt(squares_px2 / double(views.size())))};
}

void report_points(BlockState& state) {
  const Network& network = *state.network;
  std::map<int, std::vector<TrackView>> views;
  for (const int photo : network.oriented_photos()) {
    for (const auto& [point, px] : state.photos[photo].marks) {
      if (state.survey.has_position(point)) views[point].push_back({px, photo, -1, 1, true});
    }
  }
  for (const BlockBlunder& blunder : state.settlement.blunders) {
    if (views.contains(blunder.mark))
      std::erase_if(views[blunder.mark],
                    [&](const TrackView& view) { return view.photo == blunder.photo; });
  }
  struct Sums {
    double units2 = 0, px2 = 0, points = 0, marks = 0;
  } control, check;
  BlockResult& result = state.result;
  for (const auto& [point, own] : views) {
    if (own.empty()) continue;
    BlockPointResult& added =
        result.points.emplace_back(measure_point(network, own, state.survey.positions[point]));
    const bool is_control = state.marked.control.contains(point);
    added.id = state.survey.ids[point], added.role = is_control ? "control" : "check";
    added.used = network.control.contains(point);
    if (is_control && !added.used) continue;
    Sums& sums = is_control ? control : check;
    sums.units2 += std::pow(added.error_units, 2), ++sums.points;
    if (std::isfinite(added.error_px))
      sums.px2 += added.marks * std::pow(added.error_px, 2), sums.marks += added.marks;
  }
  std::ranges::stable_sort(result.points, std::greater(), &BlockPointResult::error_units);
  result.control_rms_units = shortened(std::sqrt(control.units2 / control.points));
  result.control_rms_px = shortened(std::sqrt(control.px2 / control.marks));
  result.check_rms_units = shortened(std::sqrt(check.units2 / check.points));
  result.check_rms_px = shortened(std::sqrt(check.px2 / check.marks));
}

}  // namespace

void report_block(BlockState& state) {
  BlockResult& result = state.result;
  const NetworkQuality& quality = state.settlement.quality;
  result.photos = int(state.photos.size());
  result.units = state.job.units, result.up = state.job.up;
  result.frame = std::array{"survey", "cameras", "tape", "none"}[int(state.frame)];
  for (std::size_t photo = 0; photo < state.photos.size(); ++photo) {
    if (state.network->photos[photo].is_oriented) {
      ++result.oriented;
    } else {
      result.not_oriented.push_back(state.photos[photo].name);
    }
  }
  if (result.oriented == 0) return;
  result.ties = quality.ties;
  result.tie_rms_px = shortened(quality.tie_rms_px),
  result.sigma0_px = shortened(quality.sigma0_px);
  if (!state.marked.tracks.empty())
    result.mark_sigma_px =
        shortened(state.marked.tracks[0].views[0].sigma_px * state.settlement.mark_factor);
  report_cameras(state);
  report_points(state);
}

}  // namespace recto
