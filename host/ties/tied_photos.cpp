#include "host/ties/tied_photos.hpp"

#include <algorithm>

#include "host/block/growth.hpp"
#include "host/block/lens_sharing.hpp"
#include "host/block/network_block.hpp"
#include "host/block/screening.hpp"
#include "host/ties/chains.hpp"
#include "host/ties/loops.hpp"
#include "host/ties/measuring.hpp"
#include "host/ties/pair_search.hpp"

namespace recto {
namespace {

constexpr double least_joining_strength = 0.1;

class Tying {
 public:
  Tying(const Network& start, const TieSource& source)
      : start_(start),
        source_(source),
        search_(start, source),
        is_free_(start.photos.size(), true),
        group_of_(start.photos.size(), -1) {
    result_.troubles.resize(start.photos.size());
  }

  TiedPhotos run() {
    if (!start_.oriented_photos().empty()) {
      Network given = start_;
      chain_all(given);
      finish(std::move(given), true);
      for (NetworkPhoto& photo : start_.photos) photo.is_oriented = false;
    }
    for (std::vector<const PhotoPair*> pairs; !(pairs = next_cluster()).empty();) {
      Network network = start_;
      network.tracks = trusted_tracks(pairs, search_.photos());
      if (seed(network, is_free_, least_verified)) {
        finish(std::move(network), false);
        continue;
      }
      for (const PhotoPair* pair : pairs) is_unseeded_.insert({pair->first, pair->second});
    }
    name_partners();
    std::ranges::stable_sort(result_.groups, std::greater(),
                             [](const Network& group) { return group.oriented_photos().size(); });
    return std::move(result_);
  }

 private:
  // A weaker pair may be borne out by the network, but cannot bring a photo into it.
  static bool can_join(const PhotoPair& pair) { return pair.strength > least_joining_strength; }

  // The pairs among those free photos that are joined to the strongest such pair.
  std::vector<const PhotoPair*> next_cluster() const {
    PhotoSets sets(is_free_.size());
    std::vector<const PhotoPair*> pairs;
    for (const PhotoPair& pair : search_.pairs()) {
      if (!is_free_[pair.first] || !is_free_[pair.second] || !can_join(pair) ||
          is_unseeded_.contains(pair.first))
        continue;
      sets.join(pair.first, pair.second);
      pairs.push_back(&pair);
    }
    const int chosen = pairs.empty() ? 0 : sets.set_of(pairs[0]->first);
    std::erase_if(pairs, [&](const PhotoPair* pair) { return sets.set_of(pair->first) != chosen; });
    return pairs;
  }

  std::vector<PairMiss> misses_of(const Network& network) const {
    return measure_pairs(network, search_.pairs(), search_.photos());
  }

  // Tracks anew, from the pairs that agree with the network, and those that reach out from it.
  void chain_all(Network& network) const {
    Chains chains(search_.photos());
    for (const auto& [pair, miss_rad, agrees] : misses_of(network)) {
      if (agrees) chains.add(*pair, meeting_matches(network, *pair, search_.photos()));
    }
    for (const PhotoPair& pair : search_.pairs()) {
      const bool reaches_out =
          network.photos[pair.first].is_oriented != network.photos[pair.second].is_oriented;
      if (reaches_out && is_free_[pair.first] && is_free_[pair.second] && can_join(pair))
        chains.add(pair, pair.verified_matches());
    }
    network.tracks = {};
    network.tracks = chains.tracks();
    network.place_all();
  }

  void complete(Network& network) const {
    do chain_all(network);
    while (grow(network, is_free_) > 0);
  }

  void close(Network& network) const {
    for (int round = 0; round < 3 && close_loops(network, misses_of(network), search_.photos());
         ++round)
      chain_all(network);
    chain_all(network);
    adjust_roughly(network);
  }

  // A photo that was resected while the lens was still far off can stay in a wrong place. One that
  // then finds no place at all proves nothing, so the network stays as it was.
  void resect_misfits(Network& network) const {
    std::vector<double> balance(network.photos.size());
    for (const auto& [pair, miss_rad, agrees] : misses_of(network)) {
      for (const int photo : {pair->first, pair->second})
        balance[photo] += agrees ? pair->strength : -pair->strength;
    }
    if (std::ranges::min(balance) >= 0) return;
    Network mended{network.lenses, network.photos};
    for (std::size_t photo = 0; photo < balance.size(); ++photo)
      mended.photos[photo].is_oriented &= balance[photo] >= 0;
    complete(mended);
    if (mended.oriented_photos() != network.oriented_photos()) return;
    close(mended);
    network = std::move(mended);
  }

  void finish(Network network, bool is_given) {
    grow(network, is_free_);
    complete(network);
    if (!is_given) separate_lenses(network, start_);
    search_.add_overlapping(network);
    close(network);
    resect_misfits(network);

    const std::vector<int> photos = network.oriented_photos();
    for (const int photo : photos) is_free_[photo] = false;
    if (const PhotoPair* pair =
            is_given ? nullptr : undecided_pair(misses_of(network), is_free_.size())) {
      for (const int photo : photos)
        result_.troubles[photo] = {TieTrouble::Cause::undecided, pair->first, pair->second,
                                   pair->verified};
      return;
    }
    measure_ties(network, search_.photos(), source_);
    screen_ties(network);
    for (const int photo : photos) group_of_[photo] = int(result_.groups.size());
    // A few photos say less of a lens than the many before them did.
    for (const int photo : photos) {
      if (photos.size() < 5 || network.lenses.size() > start_.lenses.size()) break;
      BlockLens& shared = start_.lenses[network.photos[photo].lens];
      shared.lens = network.lens_of(photo).lens, shared.prior = {};
    }
    result_.groups.push_back(std::move(network));
  }

  void name_partners() {
    for (const PhotoPair& pair : search_.pairs()) {
      if (group_of_[pair.first] >= 0 && group_of_[pair.first] == group_of_[pair.second]) continue;
      for (const bool is_first : {true, false}) {
        const int photo = is_first ? pair.first : pair.second;
        TieTrouble& trouble = result_.troubles[photo];
        if (trouble.partner >= 0) continue;
        Chains chains(search_.photos());
        chains.add(pair, pair.verified_matches());
        const Network both{start_.lenses, start_.photos, chains.tracks()};
        Eigen::Vector2d middle = Eigen::Vector2d::Zero();
        for (const Track& track : both.tracks)
          middle += track.view_in(photo)->px / double(both.tracks.size());
        using enum TieTrouble::Cause;
        trouble = {are_from_one_spot(both, pair.first, pair.second) ? one_spot : too_little,
                   is_first ? pair.second : pair.first,
                   -1,
                   pair.verified,
                   float(middle.x()),
                   float(middle.y())};
      }
    }
  }

  Network start_;
  const TieSource& source_;
  PairSearch search_;
  std::vector<bool> is_free_;
  std::set<int> is_unseeded_;
  std::vector<int> group_of_;
  TiedPhotos result_;
};

}  // namespace

TiedPhotos tie_photos(const Network& start, const TieSource& source) {
  return Tying(start, source).run();
}

}  // namespace recto
