// Finding the pairs of photos that overlap. Each photo is matched in full with only a few others.
#pragma once

#include <set>
#include <vector>

#include "host/block/network.hpp"
#include "host/ties/photo_pairs.hpp"
#include "host/ties/tie_source.hpp"

namespace recto {

class PairSearch {
 public:
  // Tries those that look most alike by their coarse features, and neighbours in the list.
  PairSearch(const Network& network, const TieSource& source);

  // Tries those that the network's cameras say show the same from about the same side.
  void add_overlapping(const Network& network);

  // Those that are verified, the strongest first.
  const std::vector<PhotoPair>& pairs() const { return pairs_; }
  const std::vector<PhotoKeypoints>& photos() const { return photos_; }

 private:
  using Partners = std::vector<std::vector<int>>;  // For each photo.

  void match(const Partners& wanted);

  const TieSource& source_;
  std::vector<PhotoKeypoints> photos_;
  std::vector<PhotoPair> pairs_;
  std::set<std::pair<int, int>> tried_;
};

// Photos that become one set as pairs join them.
class PhotoSets {
 public:
  explicit PhotoSets(std::size_t count);

  int set_of(int photo);
  // False if they were in one set already.
  bool join(int first, int second);

 private:
  std::vector<int> parents_;
};

}  // namespace recto
