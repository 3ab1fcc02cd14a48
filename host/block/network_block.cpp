#include "host/block/network_block.hpp"

#include <algorithm>
#include <numeric>

namespace recto {
namespace {

// Breadth first from the far end, and then backwards (Cuthill and McKee), so that cameras which
// share points are near each other in the normal equations.
std::vector<int> cameras_in_order(const Network& network, std::span<const int> tracks) {
  std::vector<std::vector<int>> seen_by(network.photos.size());
  for (int i = 0; i < std::ssize(tracks); ++i) {
    for (const TrackView& view : network.tracks[tracks[i]].views) {
      if (view.is_used) seen_by[view.photo].push_back(i);
    }
  }
  std::vector<int> order(seen_by.size());
  std::iota(order.begin(), order.end(), 0);
  std::erase_if(order, [&](int photo) { return seen_by[photo].empty(); });
  for (int pass = 0; pass < 2; ++pass) {
    std::vector<bool> is_reached(seen_by.size()), is_followed(tracks.size());
    std::vector<int> reached;
    const auto reach = [&](int photo) {
      if (!is_reached[photo]) reached.push_back(photo);
      is_reached[photo] = true;
    };
    std::size_t next = 0;
    for (const int start : order) {
      for (reach(start); next < reached.size(); ++next) {
        for (const int i : seen_by[reached[next]]) {
          if (is_followed[i]) continue;
          is_followed[i] = true;
          for (const TrackView& view : network.tracks[tracks[i]].views) {
            if (view.is_used) reach(view.photo);
          }
        }
      }
    }
    order.assign(reached.rbegin(), reached.rend());
  }
  return order;
}

}  // namespace

NetworkBlock::NetworkBlock(const Network& network, std::vector<int> placed_tracks,
                           const NetworkFreedom& freedom)
    : block{.lenses = network.lenses, .soft_limit_px = freedom.soft_limit},
      photos(cameras_in_order(network, placed_tracks)),
      tracks(std::move(placed_tracks)) {
  std::vector<int> camera_of(network.photos.size());
  std::vector<LensTerms> solved(network.lenses.size());
  for (const int photo : photos) {
    const NetworkPhoto& own = network.photos[photo];
    camera_of[photo] = int(block.cameras.size());
    block.cameras.push_back(
        {own.camera_from_world, own.lens, PoseStep::Zero(), false, {network.centre(photo)}});
    solved[own.lens] = freedom.terms;
  }
  for (std::size_t lens = 0; lens < solved.size(); ++lens) {
    for (int term = 0; term < lens_term_count; ++term) {
      if (!solved[lens][term]) block.lenses[lens].prior.sigma[term] = 0;
    }
  }
  block.points.reserve(tracks.size());
  for (const int index : tracks) {
    const Track& track = network.tracks[index];
    double distance = 0;
    for (const TrackView& view : track.views) {
      if (!view.is_used) continue;
      const double sigma_px = freedom.is_rough ? network.gate_px(view.photo) / 3 : view.sigma_px;
      block.observations.push_back(
          {camera_of[view.photo], int(block.points.size()), view.px, -1, 1 / sigma_px});
      BlockCamera& camera = block.cameras[camera_of[view.photo]];
      distance = (track.position - camera.pivot.centre).norm();
      if (!camera.sigma.isZero(0) ||
          (!freedom.photos.empty() && std::ranges::count(freedom.photos, view.photo) == 0))
        continue;
      camera.sigma.head<3>().setConstant(1);
      camera.sigma.segment<3>(3).setConstant(distance);
    }
    const auto surveyed = network.control.find(track.mark);
    control_points += surveyed == network.control.end() ? 0 : 1;
    block.points.push_back(
        surveyed == network.control.end()
            ? BlockPoint{track.position, Eigen::Vector3d::Constant(100 * distance)}
            : BlockPoint{surveyed->second.position, surveyed->second.sigma});
  }
}

double NetworkBlock::adjust(Network& network, const AdjustmentLimits& limits) {
  const double cost = recto::adjust(block, limits);
  for (std::size_t i = 0; i < block.lenses.size(); ++i) {
    if (!block.lenses[i].prior.sigma.isZero(0))
      network.lenses[i].lens = with_fold_limit(block.lenses[i].lens);
  }
  for (std::size_t i = 0; i < photos.size(); ++i) {
    network.photos[photos[i]].camera_from_world = block.cameras[i].camera_from_world;
    block.cameras[i].pivot.centre = network.centre(photos[i]);
  }
  for (std::size_t i = 0; i < tracks.size(); ++i)
    network.tracks[tracks[i]].position = block.points[i].position;
  return cost;
}

double NetworkBlock::redundancy() const {
  const auto free_points = std::ssize(block.points) - control_points;
  double count = 2.0 * double(block.observations.size()) - 3.0 * double(free_points) -
                 6.0 * double(block.cameras.size());
  for (const BlockLens& lens : block.lenses)
    count -= double((lens.prior.sigma.array() > 0).count());
  return control_points == 0 ? count + 7 : count;
}

void adjust_roughly(Network& network, LensTerms terms) {
  NetworkBlock(network, spread_tracks(network, network.placed_tracks(), 196),
               {.terms = terms, .is_rough = true, .soft_limit = 1})
      .adjust(network, {25, 1e-3});
  network.place_all();
}

}  // namespace recto
