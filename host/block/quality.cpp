#include "host/block/quality.hpp"

#include <Eigen/Geometry>
#include <algorithm>
#include <cmath>

#include "host/geometry/statistics.hpp"

namespace recto {
namespace {

// The marked tracks, a sample of the others, and the rest. `detailed` counts the first two.
std::vector<int> in_order_of_detail(const Network& network, int& detailed) {
  std::vector<int> tracks = network.placed_tracks();
  std::erase_if(tracks, [&](int index) { return network.tracks[index].used_views() == 0; });
  const std::vector<int> sample = spread_tracks(network, tracks, 36);
  const auto others = std::ranges::stable_partition(
      tracks, [&](int index) { return network.tracks[index].mark >= 0; });
  const auto rest = std::ranges::stable_partition(
      others, [&](int index) { return std::ranges::binary_search(sample, index); });
  detailed = int(rest.begin() - tracks.begin());
  return tracks;
}

// Roughly the sigma of its depth.
double weakness_of(const Network& network, const Track& track) {
  double spread = 0;
  Eigen::Vector3d first = Eigen::Vector3d::Zero();
  for (const TrackView& view : track.views) {
    if (!view.is_used) continue;
    const Eigen::Vector3d ray = track.position - network.centre(view.photo);
    if (first.isZero(0)) first = ray.normalized();
    spread += (first.cross(ray) / (ray.squaredNorm() * view.sigma_px)).squaredNorm();
  }
  return 1 / std::sqrt(spread);
}

// Two points fix the place, the scale and two turns, and the third's height the last turn.
void hold_three_points(const Network& network, std::span<const int> tracks, Block& block) {
  std::vector<std::pair<double, int>> firm;
  for (const int index : tracks)
    firm.emplace_back(weakness_of(network, network.tracks[index]), int(firm.size()));
  std::ranges::sort(firm);
  firm.resize(std::min(firm.size(), 10 + firm.size() / 3));
  const auto furthest = [&](const auto& distance_of) -> BlockPoint& {
    return block.points[std::ranges::max(firm, {}, [&](const auto& one) {
                          return distance_of(block.points[one.second].position);
                        }).second];
  };
  const Eigen::Vector3d start = block.points[firm[0].second].position;
  BlockPoint& first = furthest([&](const Eigen::Vector3d& at) { return (at - start).norm(); });
  BlockPoint& second =
      furthest([&](const Eigen::Vector3d& at) { return (at - first.position).norm(); });
  const auto normal_with = [&](const Eigen::Vector3d& at) -> Eigen::Vector3d {
    return (at - first.position).cross(second.position - first.position);
  };
  BlockPoint& third = furthest([&](const Eigen::Vector3d& at) { return normal_with(at).norm(); });
  Eigen::Index axis = 0;
  normal_with(third.position).cwiseAbs().maxCoeff(&axis);
  first.sigma.setZero(), second.sigma.setZero();
  third.sigma[axis] = 0;
}

void add_residuals(const Network& network, double redundancy, NetworkQuality& quality) {
  struct Kind {
    double cost = 0;
    std::vector<double> sigmas_px;
  } found, marked;
  std::vector<double> squares_px2(network.photos.size());
  double of_ties_px2 = 0, tie_views = 0;
  for (const Track& track : network.tracks) {
    const bool is_tie = !network.control.contains(track.mark);
    if (track.used_views() == 0) continue;
    quality.ties += is_tie ? 1 : 0;
    Kind& kind = track.mark < 0 ? found : marked;
    for (const TrackView& view : track.views) {
      if (!view.is_used) continue;
      const double square = network.residual_px(view, track.position).squaredNorm();
      squares_px2[view.photo] += square, kind.cost += square / (view.sigma_px * view.sigma_px);
      kind.sigmas_px.push_back(view.sigma_px);
      ++(is_tie ? quality.cameras[view.photo].ties : quality.cameras[view.photo].marks);
      if (is_tie) of_ties_px2 += square, ++tie_views;
    }
  }
  quality.tie_rms_px = std::sqrt(of_ties_px2 / tie_views);
  Kind& usual = found.sigmas_px.size() > marked.sigmas_px.size() ? found : marked;
  const double share =
      double(usual.sigmas_px.size()) / double(found.sigmas_px.size() + marked.sigmas_px.size());
  if (redundancy > 0)
    quality.sigma0_px =
        std::sqrt(usual.cost / (share * redundancy)) * quantile_of(usual.sigmas_px, 0.5);
  for (std::size_t photo = 0; photo < squares_px2.size(); ++photo) {
    CameraQuality& camera = quality.cameras[photo];
    camera.rms_px = std::sqrt(squares_px2[photo] / (camera.ties + camera.marks));
  }
}

}  // namespace

WholeBlock::WholeBlock(const Network& network, double soft_limit)
    : WholeBlock(network, soft_limit, 0) {}

WholeBlock::WholeBlock(const Network& network, double soft_limit, int count)
    : NetworkBlock(network, in_order_of_detail(network, count),
                   {LensTerms().set(), false, soft_limit}),
      detailed(count) {}

std::optional<Precision> WholeBlock::precision(const Network& network) const {
  if (!network.control.empty() || detailed == 0) return precision_of(block, detailed);
  Block held = block;
  hold_three_points(network, std::span(tracks).first(detailed), held);
  return precision_of(held, detailed);
}

NetworkQuality WholeBlock::quality(const Network& network,
                                   const std::optional<Precision>& precision) const {
  NetworkQuality quality{
      std::vector<CameraQuality>(network.photos.size()),
      std::vector<LensCovariance>(network.lenses.size(), LensCovariance::Constant(NAN))};
  add_residuals(network, redundancy(), quality);
  if (!precision) return quality;
  quality.lenses = precision->lenses;
  for (int point = 0; point < detailed; ++point) {
    const int mark = network.tracks[tracks[point]].mark;
    if (mark >= 0) quality.point_sigmas[mark] = std::sqrt(precision->points[point].trace() / 3);
  }
  struct Sums {
    double px2 = 0, units2 = 0, distance = 0, count = 0;
  };
  std::vector<Sums> sums(photos.size());
  for (std::size_t i = 0; i < precision->observations.size(); ++i) {
    const BlockObservation& seen = block.observations[i];
    const BlockCamera& camera = block.cameras[seen.camera];
    const double distance = (block.points[seen.point].position - camera.pivot.centre).norm();
    const double px2 = precision->observations[i].of_camera.trace();
    Sums& own = sums[seen.camera];
    own.px2 += px2, own.distance += distance, ++own.count;
    own.units2 += px2 * std::pow(distance / block.lenses[camera.lens].lens.fx, 2);
  }
  for (std::size_t i = 0; i < photos.size(); ++i) {
    CameraQuality& camera = quality.cameras[photos[i]];
    const Eigen::Matrix3d turn = block.cameras[i].camera_from_world.leftCols<3>();
    const Eigen::Matrix3d of_shift = precision->cameras[i].bottomRightCorner<3, 3>();
    camera.sigma = (turn.transpose() * of_shift * turn).diagonal().cwiseSqrt();
    camera.turn_sigma_rad = std::sqrt(precision->cameras[i].topLeftCorner<3, 3>().trace() / 3);
    camera.error = std::sqrt(sums[i].units2 / sums[i].count);
    camera.error_px = std::sqrt(sums[i].px2 / sums[i].count);
    camera.distance = sums[i].distance / sums[i].count;
  }
  return quality;
}

}  // namespace recto
