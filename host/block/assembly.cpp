#include "host/block/assembly.hpp"

#include <algorithm>

#include "host/block/growth.hpp"
#include "host/block/network_block.hpp"

namespace recto {
namespace {

class Assembly {
 public:
  Assembly(const Network& marked, std::vector<Network> groups)
      : marked_(marked), world_(marked), groups_(std::move(groups)), is_free_(marked.photos.size(), true) {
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
      if (!seed(group, is_free_, least_shared)) return;
      grow(group, is_free_);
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
      world_.place_all();
      if (!is_first) adjust_roughly(world_);
      groups_.erase(group);
      group = groups_.begin();
    }
  }

  // A lens is taken from the first group that has it.
  void merge(Network group, const Similarity& world_from_group) {
    group.move(world_from_group);
    std::vector<bool> is_known(world_.lenses.size());
    for (const int photo : world_.oriented_photos()) is_known[world_.photos[photo].lens] = true;
    for (const int photo : group.oriented_photos()) {
      const NetworkPhoto& own = world_.photos[photo] = group.photos[photo];
      if (!is_known[own.lens]) world_.lenses[own.lens].lens = group.lenses[own.lens].lens;
    }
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
