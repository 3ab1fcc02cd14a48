// Holding each pair of photos against the network that has oriented both. One that misses by a
// little closes a loop. One that misses by much has matched things that only look alike, or else
// the network is built on such a pair.
#pragma once

#include <span>
#include <vector>

#include "host/block/network.hpp"
#include "host/ties/photo_pairs.hpp"

namespace recto {

struct PairMiss {
  const PhotoPair* pair;
  double miss_rad = 0;  // The median of its matches.
  bool agrees = false;
};

// For those of `pairs` whose photos are both oriented, in their order. The network's tracks must
// still know their features.
[[nodiscard]] std::vector<PairMiss> measure_pairs(const Network& network,
                                                  std::span<const PhotoPair> pairs,
                                                  std::span<const PhotoKeypoints> photos);

// The matches whose rays meet.
[[nodiscard]] std::vector<FeatureMatch> meeting_matches(const Network& network,
                                                        const PhotoPair& pair,
                                                        std::span<const PhotoKeypoints> photos);

// Bends the network to fit the pairs that miss by no more than it may have drifted between their
// photos. False if there are none.
bool close_loops(Network& network, std::span<const PairMiss> misses,
                 std::span<const PhotoKeypoints> photos);

// A pair that contradicts the network, and is about as strong as the pairs by which that joins its
// photos. Nothing then tells which is right. Null if there is none.
[[nodiscard]] const PhotoPair* undecided_pair(std::span<const PairMiss> misses,
                                              std::size_t photo_count);

}  // namespace recto
