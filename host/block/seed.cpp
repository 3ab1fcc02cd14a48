// A flat wall allows two poses of a second camera, and an unknown lens any number. So each that is
// likely is grown by a few more photos, on a sample of the tracks, and the best fit wins.
#include <Eigen/Geometry>
#include <algorithm>
#include <cmath>

#include "host/base/parallel.hpp"
#include "host/block/growth.hpp"
#include "host/block/network_block.hpp"
#include "host/geometry/least_squares.hpp"
#include "host/geometry/statistics.hpp"
#include "host/geometry/two_views.hpp"

namespace recto {
namespace {

constexpr double good_seed_angle = 0.07;

// A network of the tracks that two photos share, or of an even sample of those.
struct SeedPair {
  int first, second;
  Network network;

  SeedPair(const Network& whole, int one, int other, std::size_t most_tracks)
      : first(one), second(other), network{whole.lenses, whole.photos} {
    std::vector<const Track*> shared;
    for (const Track& track : whole.tracks) {
      if (track.view_in(first) != nullptr && track.view_in(second) != nullptr)
        shared.push_back(&track);
    }
    const std::size_t count = std::min(shared.size(), most_tracks);
    for (std::size_t i = 0; i < count; ++i)
      network.tracks.push_back(*shared[i * shared.size() / count]);
  }

  std::vector<RayPair> rays() const {
    const Lens<double>&of_first = network.lens_of(first).lens,
          &of_second = network.lens_of(second).lens;
    std::vector<RayPair> pairs;
    for (const Track& track : network.tracks)
      pairs.push_back({ray_of(of_first, track.view_in(first)->px),
                       ray_of(of_second, track.view_in(second)->px)});
    return pairs;
  }

  double gate_rad() const { return network.gate_px(second) / network.lens_of(second).lens.fx; }

  // The median at which its rays meet. A track that is not placed counts as 0.
  double angle() const {
    std::vector<double> angles;
    for (const Track& track : network.tracks) {
      const Eigen::Vector3d across =
          network.direction(*track.view_in(first)).cross(network.direction(*track.view_in(second)));
      angles.push_back(track.is_placed ? across.norm() : 0);
    }
    return lower_median(angles);
  }

  void zoom(double factor) {
    for (BlockLens& lens : network.lenses) {
      if (&lens == &network.lens_of(first) || &lens == &network.lens_of(second))
        lens.lens.fx *= factor, lens.lens.fy *= factor;
    }
  }

  // Of each family of poses, the one that has most points in front of both cameras.
  std::vector<SeedPair> posed() const {
    const std::vector<RayPair> pairs = rays();
    const Eigen::Matrix3d homography = homography_consensus(pairs, 2 * gate_rad());
    const std::array of_plane = poses_of_homography(homography);
    const std::array of_space = poses_of_essential(epipolar_consensus(pairs, gate_rad()));
    std::vector<SeedPair> found;
    for (const std::span<const Pose> family :
         {std::span<const Pose>(of_space), std::span<const Pose>(of_plane).first(2),
          std::span<const Pose>(of_plane).last(2)}) {
      SeedPair best = *this;
      for (const Pose& pose : family) {
        SeedPair tried = *this;
        tried.set_poses(pose);
        if (tried.network.placed_tracks().size() > best.network.placed_tracks().size())
          best = std::move(tried);
      }
      if (2 * best.network.placed_tracks().size() >= pairs.size()) found.push_back(std::move(best));
    }
    return found;
  }

  // Points are placed however far their rays miss, since the lens may still be far off.
  void set_poses(const Pose& second_from_first) {
    network.photos[first].is_oriented = network.photos[second].is_oriented = true;
    network.photos[first].camera_from_world = Pose::Identity();
    network.photos[second].camera_from_world = second_from_first;
    for (Track& track : network.tracks) {
      for (TrackView& view : track.views) view.is_used = network.photos[view.photo].is_oriented;
      const std::optional<Eigen::Vector3d> point = network.intersection(track.views);
      track.position = point.value_or(Eigen::Vector3d::Zero());
      track.is_placed = point && point->z() > 0 && transformed(second_from_first, *point).z() > 0;
      for (TrackView& view : track.views) view.is_used &= track.is_placed;
    }
  }

  // Those that see most of its tracks, the two included.
  std::vector<bool> witnesses(const std::vector<bool>& is_available) const {
    constexpr int most_witnesses = 5;
    std::vector<std::pair<int, int>> ranked;
    for (const std::vector<int>& seen : network.tracks_by_photo()) {
      const int photo = int(ranked.size());
      ranked.emplace_back(is_available[photo] ? -int(seen.size()) : 0, photo);
    }
    std::ranges::sort(ranked);
    std::vector<bool> chosen(ranked.size());
    for (int i = 0; i < std::min(most_witnesses, int(ranked.size())); ++i)
      chosen[ranked[i].second] = ranked[i].first < 0;
    chosen[first] = chosen[second] = true;
    return chosen;
  }

  // Of the views that fit closely. The first two of a track fit a wrong pose nearly as well.
  double support() const {
    double sum = 0;
    for (const Track& track : network.tracks) {
      double own = 0;
      for (const TrackView& view : track.views) {
        if (!view.is_used) continue;
        const double share =
            network.residual_px(view, track.position).norm() / network.gate_px(view.photo);
        own += 1 - std::log1p(100 * std::min(share * share, 1.0)) / std::log1p(100);
      }
      sum += track.used_views() > 2 ? own : own / 3;
    }
    return sum;
  }
};

std::optional<SeedPair> best_start(const SeedPair& pair, const std::vector<bool>& is_available) {
  const auto is_open = [&](int photo) { return pair.network.lens_of(photo).prior.sigma[0] > 0.2; };
  std::vector<SeedPair> starts;
  for (const double factor : {1.0, 0.55, 1.8}) {
    SeedPair zoomed = pair;
    zoomed.zoom(factor);
    std::ranges::move(zoomed.posed(), std::back_inserter(starts));
    if (!is_open(pair.first) || !is_open(pair.second)) break;
  }
  if (starts.empty()) return std::nullopt;
  const std::vector<bool> witnesses = pair.witnesses(is_available);
  std::vector<double> supports(starts.size());
  for_each_in_parallel(int(starts.size()), [&](int i) {
    Network& network = starts[i].network;
    adjust_roughly(network, k1_term);
    adjust_roughly(network, focal_term | k1_term);
    grow(network, witnesses);
    supports[i] = starts[i].support();
  });
  // Of equals the first wins, whose focal length is the likeliest.
  const double most = std::ranges::max(supports);
  return starts[std::ranges::find_if(supports, [&](double one) { return one >= 0.995 * most; }) -
                supports.begin()];
}

// By how many gates the best turn of the camera misses what the two photos share, as a median.
double miss_of_turn(const Network& network, int first, int second) {
  const SeedPair pair(network, first, second, 60);
  const Eigen::Matrix3d homography = homography_consensus(pair.rays(), 3 * pair.gate_rad());
  if (!homography.allFinite()) return INFINITY;
  const Eigen::Matrix3d rough_turn = nearest_rotation(homography);
  const double gate_px = network.gate_px(second);
  // The unknowns are a turn, the logarithm of a zoom, and k1.
  const auto residuals_of = [&](const Eigen::VectorXd& unknowns) {
    std::array lenses{network.lens_of(first).lens, network.lens_of(second).lens};
    const double zoom = std::exp(std::tanh(unknowns[3]));
    for (Lens<double>& lens : lenses)
      lens.fx *= zoom, lens.fy *= zoom, lens.k1 += 0.3 * std::tanh(unknowns[4]);
    const Eigen::Matrix3d turn = rotation_by(unknowns.head<3>()) * rough_turn;
    Eigen::VectorXd residuals(2 * pair.network.tracks.size());
    Eigen::Index row = 0;
    for (const Track& track : pair.network.tracks) {
      const Eigen::Vector3d ray = turn * ray_of(lenses[0], track.view_in(first)->px);
      const auto seen = to_pixel(lenses[1], ray.x() / ray.z(), ray.y() / ray.z());
      const Eigen::Vector2d off =
          (Eigen::Vector2d(seen.x, seen.y) - track.view_in(second)->px) / gate_px;
      residuals.segment<2>(2 * row++) = off / std::pow(1 + off.squaredNorm(), 0.3);
    }
    return residuals;
  };
  const Eigen::VectorXd left =
      minimise_squares(residuals_of, Eigen::VectorXd::Zero(5)).residuals.cwiseAbs();
  return lower_median({left.begin(), left.end()});
}

}  // namespace

bool are_from_one_spot(const Network& network, int first, int second) {
  return miss_of_turn(network, first, second) < 0.15;
}

bool seed(Network& network, const std::vector<bool>& is_available, int least_shared) {
  constexpr int least_tries = 3, most_tries = 8, most_looks = 100;
  std::vector<PhotoLink> links = links_of(network, false);
  std::erase_if(links, [&](const PhotoLink& link) {
    return !is_available[link.first] || !is_available[link.second] || link.ties < least_shared;
  });
  std::ranges::stable_sort(links, std::greater(), &PhotoLink::ties);
  links.resize(std::min<std::size_t>(links.size(), most_looks));
  Network best;
  double best_worth = 0;
  bool is_wide = false;
  for (int tries = 0; const auto& [first, second, ties] : links) {
    if (are_from_one_spot(network, first, second)) continue;
    const std::optional<SeedPair> start = best_start({network, first, second, 200}, is_available);
    const double angle = start ? start->angle() : 0;
    const double worth = start ? start->support() * std::min(angle / good_seed_angle, 1.0) : 0;
    if (start && worth > best_worth)
      best_worth = worth, best = start->network, is_wide = angle > good_seed_angle;
    if (++tries >= (is_wide ? least_tries : most_tries) && best_worth > 0) break;
  }
  if (best_worth == 0) return false;
  network.lenses = best.lenses, network.photos = best.photos;
  network.place_all();
  adjust_roughly(network, focal_term | k1_term);
  return true;
}

}  // namespace recto
