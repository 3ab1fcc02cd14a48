#include "host/ties/loops.hpp"

#include <Eigen/Geometry>
#include <algorithm>
#include <cmath>

#include "host/base/parallel.hpp"
#include "host/block/network_block.hpp"
#include "host/geometry/statistics.hpp"
#include "host/geometry/two_views.hpp"
#include "host/ties/pair_search.hpp"

namespace recto {
namespace {

// Where a pair's matches say that the network's points are seen.
class MatchedPoints {
 public:
  MatchedPoints(const Network& network, std::span<const PhotoKeypoints> photos)
      : photos_(photos), track_of_(photos.size()) {
    for (const int photo : network.oriented_photos())
      track_of_[photo].resize(photos[photo].keypoints.size(), -1);
    for (const int index : network.placed_tracks()) {
      for (const TrackView& view : network.tracks[index].views) {
        if (view.is_used) track_of_[view.photo][view.feature] = index;
      }
    }
  }

  std::vector<std::pair<int, TrackView>> of(const PhotoPair& pair) const {
    std::vector<std::pair<int, TrackView>> found;
    const auto add = [&](int track, int photo, int feature) {
      if (track >= 0)
        found.emplace_back(
            track, TrackView{photos_[photo].keypoints[feature].px(), photo, feature, 1, true});
    };
    for (const auto& [first, second] : pair.verified_matches()) {
      add(track_of_[pair.first][first], pair.second, second);
      add(track_of_[pair.second][second], pair.first, first);
    }
    return found;
  }

 private:
  std::span<const PhotoKeypoints> photos_;
  std::vector<std::vector<int>> track_of_;
};

double angle_off(const Network& network, const TrackView& view, const Eigen::Vector3d& point) {
  return (network.direction(view) - (point - network.centre(view.photo)).normalized()).norm();
}

// From one photo to each, through pairs that agree. 0 for those that it does not reach.
std::vector<int> hops_from(int start, const std::vector<std::vector<int>>& neighbours) {
  std::vector<int> hops(neighbours.size()), reached{start};
  for (std::size_t next = 0; next < reached.size(); ++next) {
    for (const int other : neighbours[reached[next]]) {
      if (other == start || hops[other] > 0) continue;
      hops[other] = hops[reached[next]] + 1;
      reached.push_back(other);
    }
  }
  return hops;
}

}  // namespace

std::vector<FeatureMatch> meeting_matches(const Network& network, const PhotoPair& pair,
                                          std::span<const PhotoKeypoints> photos) {
  const Camera first = network.camera(pair.first), second = network.camera(pair.second);
  const Eigen::Matrix3d essential = essential_of(first.camera_from_world, second.camera_from_world);
  const double gate_rad = 0.7 * std::max(network.gate_px(pair.first) / first.lens.fx,
                                         network.gate_px(pair.second) / second.lens.fx);
  std::vector<FeatureMatch> meeting;
  for (const FeatureMatch& match : pair.matches) {
    const RayPair rays{ray_of(first.lens, photos[pair.first].keypoints[match.first].px()),
                       ray_of(second.lens, photos[pair.second].keypoints[match.second].px())};
    if (epipolar_square(essential, rays) < gate_rad * gate_rad) meeting.push_back(match);
  }
  return meeting;
}

// Rays that meet prove little: so do those to the next window along the baseline.
std::vector<PairMiss> measure_pairs(const Network& network, std::span<const PhotoPair> pairs,
                                    std::span<const PhotoKeypoints> photos) {
  constexpr std::size_t least_points = 6;
  std::vector<PairMiss> misses;
  for (const PhotoPair& pair : pairs) {
    if (network.photos[pair.first].is_oriented && network.photos[pair.second].is_oriented)
      misses.push_back({&pair});
  }
  const MatchedPoints points(network, photos);
  for_each_in_parallel(int(misses.size()), [&](int i) {
    const PhotoPair& pair = *misses[i].pair;
    std::vector<double> angles;
    for (const auto& [track, view] : points.of(pair))
      angles.push_back(angle_off(network, view, network.tracks[track].position));
    const bool do_rays_meet =
        2 * std::ssize(meeting_matches(network, pair, photos)) > pair.verified;
    const double gate_rad = network.gate_px(pair.second) / network.lens_of(pair.second).lens.fx;
    misses[i].miss_rad = angles.size() < least_points ? INFINITY : lower_median(angles);
    misses[i].agrees =
        do_rays_meet && (angles.size() < least_points || misses[i].miss_rad < 2 * gate_rad);
  });
  return misses;
}

bool close_loops(Network& network, std::span<const PairMiss> misses,
                 std::span<const PhotoKeypoints> photos) {
  constexpr double drift_rad_a_hop = 0.004, most_drift_rad = 0.1;
  std::vector<std::vector<int>> neighbours(photos.size());
  for (const auto& [pair, miss_rad, agrees] : misses) {
    if (agrees)
      neighbours[pair->first].push_back(pair->second),
          neighbours[pair->second].push_back(pair->first);
  }
  const MatchedPoints points(network, photos);
  std::vector<int> tracks = spread_tracks(network, network.placed_tracks(), 144);
  double widest_gates = 0;
  for (const auto& [pair, miss_rad, agrees] : misses) {
    if (agrees || miss_rad > most_drift_rad ||
        miss_rad > drift_rad_a_hop * hops_from(pair->first, neighbours)[pair->second])
      continue;
    for (const auto& [index, view] : points.of(*pair)) {
      Track& track = network.tracks[index];
      if (angle_off(network, view, track.position) > 2 * miss_rad) continue;
      std::erase_if(track.views,
                    [photo = view.photo](const TrackView& other) { return other.photo == photo; });
      track.views.push_back(view);
      tracks.push_back(index);
    }
    widest_gates = std::max(widest_gates, miss_rad * network.lens_of(pair->first).lens.fx /
                                              network.gate_px(pair->first));
  }
  if (widest_gates == 0) return false;
  std::ranges::sort(tracks);
  tracks.erase(std::ranges::unique(tracks).begin(), tracks.end());
  for (const double soft_limit : {1 + 3 * widest_gates, 1.0})
    NetworkBlock(network, tracks, {rough_terms, true, soft_limit}).adjust(network, {25, 1e-3});
  network.place_all();
  return true;
}

const PhotoPair* undecided_pair(std::span<const PairMiss> misses, std::size_t photo_count) {
  constexpr double decisive_ratio = 3;
  PhotoSets joined(photo_count);
  auto stronger = misses.begin();
  for (const auto& [pair, miss_rad, agrees] : misses) {
    if (agrees) continue;
    for (; stronger != misses.end() && stronger->pair->strength > decisive_ratio * pair->strength;
         ++stronger) {
      if (stronger->agrees) joined.join(stronger->pair->first, stronger->pair->second);
    }
    if (joined.set_of(pair->first) != joined.set_of(pair->second)) return pair;
  }
  return nullptr;
}

}  // namespace recto
