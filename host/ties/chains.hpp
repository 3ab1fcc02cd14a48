// Chaining matches into tracks, none of which is seen twice in one photo.
#pragma once

#include <span>
#include <vector>

#include "host/block/network.hpp"
#include "host/ties/photo_pairs.hpp"

namespace recto {

class Chains {
 public:
  explicit Chains(std::span<const PhotoKeypoints> photos)
      : photos_(photos), chain_of_(photos.size()) {}

  void add(const PhotoPair& pair, std::span<const FeatureMatch> matches);

  // Whether the chains through other photos lead to the same matches, rather than to other ones.
  [[nodiscard]] bool confirm(const PhotoPair& pair);

  [[nodiscard]] std::vector<Track> tracks() const;

 private:
  struct Member {
    int photo, feature;
  };

  int& chain_of(Member member);
  bool share_a_photo(int chain, int other) const;

  std::span<const PhotoKeypoints> photos_;
  std::vector<std::vector<int>> chain_of_;  // By photo and feature; -1 for none.
  std::vector<std::vector<Member>> chains_;
};

// The tracks of the strongest pairs that join the photos at all, and of every further pair that
// closes a loop of three with them. `pairs` come strongest first.
[[nodiscard]] std::vector<Track> trusted_tracks(std::span<const PhotoPair* const> pairs,
                                                std::span<const PhotoKeypoints> photos);

}  // namespace recto
