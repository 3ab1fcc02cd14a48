// The matching of one frame, in rounds. Each has one camera's free dots as its seeds, and asks some
// other cameras for their neighbours.
//
// A round accepts only what is beyond doubt. All else waits until the end, when few dots are left
// and chance has fewer to work with.
#pragma once

#include <optional>
#include <utility>
#include <vector>

#include "host/markers/unlabelled/dot_matching.hpp"
#include "host/markers/unlabelled/free_dots.hpp"
#include "host/markers/unlabelled/neighbour_search.hpp"
#include "host/markers/unlabelled/point_sieve.hpp"
#include "host/markers/unlabelled/ray_sweep.hpp"

namespace recto {

class FrameMatcher {
 public:
  FrameMatcher(const MatchingRig& rig, const DotFrame& frame);

  // `others` are in order.
  void ask(int seed_camera, std::span<const int> others, NeighbourSearch& search);
  // After asking a few cameras: looks for each candidate's dots in all the rest.
  void take_clear_points(const NeighbourSearch& search);
  // After asking all later cameras: the candidates compete, and the doubtful ones wait.
  void take_best_points(const NeighbourSearch& search);
  [[nodiscard]] std::vector<DotMatch> finish();

 private:
  struct Accepted {
    RayBundle bundle;
    Evidence evidence;
    bool has_unfitted_rays = false;
  };

  int camera_of(int ray) const { return int(rays_[ray].camera - rig_.rig.cameras.data()); }
  std::span<const int> free_neighbours(const NeighbourSearch& search, int seed);
  std::optional<RayBundle> confirm(const RayBundle& candidate);
  double chance_of(const RayBundle& bundle) const;
  double pairs_by_chance(std::span<const int> partners) const;
  bool has_witness(const RayBundle& pair) const;
  void accept_best_first(std::vector<RayBundle> bundles, double most_chance);
  void accept(RayBundle bundle, double chance);
  bool join_known_point(std::span<const int> rays);
  void take(std::span<const int> rays);
  void offer_worst_dot(int owner_index);
  void accept_pairs();

  const MatchingRig& rig_;
  FrameRays rays_;
  FreeDots free_;
  DotBands bands_;                  // Only if the rig has partners.
  std::vector<double> spreads_px_;  // The side of the square that each camera's dots fill.

  NeighbourSearch::View seeds_;
  std::vector<NeighbourSearch::Query> queries_;
  std::vector<int> neighbours_;  // Of one seed.

  std::vector<Accepted> accepted_;
  PointSieve accepted_points_;  // Without those of pairs.
  std::vector<RayBundle> waiting_;
  std::vector<std::pair<int, int>> pairs_;
};

}  // namespace recto
