#include "host/block/assembly.hpp"

#include <algorithm>
#include <cmath>

#include "host/block/growth.hpp"
#include "host/block/lens_sharing.hpp"
#include "host/block/network_block.hpp"

namespace recto {
namespace {

// Where its marks put a control point. One ray leaves it as near to its survey as it can be.
void place_by_marks(const Network& network, const ControlPoint& surveyed, Track& track) {
  network.triangulate(track);
  const auto is_oriented = [&](const TrackView& view) {
    return network.photos[view.photo].is_oriented;
  };
  if (std::ranges::count_if(track.views, is_oriented) != 1) return;
  TrackView& view = *std::ranges::find_if(track.views, is_oriented);
  track.position = surveyed.position + network.to_ray(view, surveyed.position);
  track.is_placed = view.is_used = network.residual_px(view, track.position).allFinite();
}

// A long block bends and twists, so that a similarity leaves it far from its control. Each point
// pulls with a sigma that grows with its distance from its survey: the block gives way to many
// that agree, and not to one that is mistyped. Small steps keep the rays' model good.
void draw_onto_control(Network& network) {
  constexpr int most_steps = 60;
  constexpr double sigmas_off = 5, most_step_share = 0.1;  // Of the distance from the camera.
  const std::map<int, ControlPoint> control = network.control;
  std::vector<Track*> pulling;
  for (Track& track : network.tracks) {
    if (!control.contains(track.mark)) continue;
    place_by_marks(network, control.at(track.mark), track);
    if (track.is_placed) pulling.push_back(&track);
  }
  const std::vector<int> sample = spread_tracks(network, network.placed_tracks(), 64);
  const auto distance_of = [&](const Track& track) {
    return (track.position -
            network.centre(std::ranges::find_if(track.views, &TrackView::is_used)->photo))
        .norm();
  };
  std::vector<Eigen::Vector3d> before(pulling.size());
  for (int step = 0; step < most_steps && !pulling.empty(); ++step) {
    for (std::size_t i = 0; const Track* track : pulling) {
      const auto& [surveyed, sigma] = control.at(track->mark);
      const Eigen::Vector3d misfit = surveyed - (before[i++] = track->position);
      const double share = std::min(1.0, most_step_share * distance_of(*track) / misfit.norm());
      network.control[track->mark] = {
          track->position + share * misfit,
          std::sqrt(share) * (sigma.array() + misfit.norm() / sigmas_off)};
    }
    NetworkBlock(network, sample, {LensTerms().set()}).adjust(network, {6, 1e-4});
    double moved = 0;
    for (std::size_t i = 0; const Track* track : pulling)
      moved = std::max(moved, (track->position - before[i++]).norm() / distance_of(*track));
    if (moved < 2e-3) break;
  }
  network.control = control;
}

class Assembly {
 public:
  Assembly(const Network& marked, std::vector<Network> groups)
      : marked_(marked),
        world_(marked),
        groups_(std::move(groups)),
        is_free_(marked.photos.size(), true) {
    for (const Network& group : groups_) claim_photos(group);
    for (Network& group : groups_) {
      for (const Track& track : marked.tracks) group.triangulate(group.tracks.emplace_back(track));
      grow(group, is_free_);
      claim_photos(group);
    }
  }

  // A few marks make a doubtful first pair, so resection on the control is tried before those.
  AssembledBlock run() {
    for (const int least_shared : {20, 8}) {
      form_groups_from_marks(least_shared);
      if (marked_.control.empty() && world_.oriented_photos().empty() && !groups_.empty()) {
        merge(std::move(groups_[0]), {});
        groups_.erase(groups_.begin());
      }
      world_.place_all();
      do merge_groups();
      while (grow_world() > 0);
    }
    AssembledBlock block;
    for (const Network& group : groups_) {
      block.loose.push_back({group.oriented_photos(), fit_frame(group, known_points())});
      for (const int photo : block.loose.back().photos) is_free_[photo] = true;
    }
    grow_world();
    block.network = std::move(world_);
    return block;
  }

 private:
  void claim_photos(const Network& network) {
    for (const int photo : network.oriented_photos()) is_free_[photo] = false;
  }

  int grow_world() {
    const int count = grow(world_, is_free_);
    claim_photos(world_);
    return count;
  }

  void form_groups_from_marks(int least_shared) {
    while (std::ranges::count(is_free_, true) >= 2) {
      Network group{world_.lenses, marked_.photos, marked_.tracks};
      group.lenses.resize(marked_.lenses.size());
      if (!seed(group, is_free_, least_shared)) return;
      grow(group, is_free_);
      separate_lenses(group, marked_);
      claim_photos(group);
      groups_.push_back(std::move(group));
    }
  }

  std::map<int, Eigen::Vector3d> known_points() const {
    std::map<int, Eigen::Vector3d> known;
    for (const Track& track : world_.tracks) {
      if (track.mark >= 0 && track.is_placed) known[track.mark] = track.position;
    }
    return known;
  }

  void merge_groups() {
    for (auto group = groups_.begin(); group != groups_.end();) {
      const FrameFit fit = fit_frame(*group, known_points());
      if (fit.outcome != FrameFit::Outcome::fitted) {
        ++group;
        continue;
      }
      const bool is_first = world_.oriented_photos().empty();
      merge(std::move(*group), fit.known_from_network);
      world_.place_all();  // Manual ties hold the block together while it is drawn.
      draw_onto_control(world_);
      world_.place_all();
      if (!is_first) adjust_roughly(world_);
      groups_.erase(group);
      group = groups_.begin();
    }
  }

  // A lens is taken from the first group that has it. Those that the group has added stay its own.
  void merge(Network group, const Similarity& world_from_group) {
    group.move(world_from_group);
    std::vector<bool> is_known(world_.lenses.size());
    for (const int photo : world_.oriented_photos()) is_known[world_.photos[photo].lens] = true;
    for (const int photo : group.oriented_photos()) {
      NetworkPhoto& own = world_.photos[photo] = group.photos[photo];
      if (own.lens >= std::ssize(marked_.lenses)) {
        own.lens += int(world_.lenses.size() - marked_.lenses.size());
      } else if (!is_known[own.lens]) {
        world_.lenses[own.lens].lens = group.lenses[own.lens].lens;
      }
    }
    world_.lenses.insert(world_.lenses.end(), group.lenses.begin() + std::ssize(marked_.lenses),
                         group.lenses.end());
    for (Track& track : group.tracks) {
      if (track.mark < 0) world_.tracks.push_back(std::move(track));
    }
  }

  const Network& marked_;
  Network world_;
  std::vector<Network> groups_;  // Not yet placed.
  std::vector<bool> is_free_;
};

}  // namespace

AssembledBlock assemble(const Network& marked, std::vector<Network> groups) {
  return Assembly(marked, std::move(groups)).run();
}

}  // namespace recto
