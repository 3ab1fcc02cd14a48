// What a labelled trial shows of a set of markers: the distances between them, how steady each one
// is, and which way round groups of four lie, so that left is not taken for right.
#pragma once

#include <Eigen/Core>
#include <array>
#include <cmath>
#include <span>
#include <string>
#include <vector>

namespace recto::labels {

using Spot = Eigen::Vector3f;       // From an origin nearby. NaN where a marker is not seen.
using Posture = std::vector<Spot>;  // One for each label.

inline constexpr int no_label = -1;
inline Spot unseen() { return Spot::Constant(NAN); }
inline bool is_seen(const Spot& spot) { return !std::isnan(spot.x()); }

// A distance over time.
struct Spread {
  float mean = 0, variance = 0;
  int count = 0;
};

// Of those that are numbers, without the few that lie far from the rest.
[[nodiscard]] Spread spread_of(std::span<const float> values);

// From 0 for a marker whose distances to the others all stay as they are, to 1 for one that moves
// so freely that a distance which does stay must be rigid.
[[nodiscard]] float proof_in(std::span<const Spread> distances);

struct Link : Spread {
  float proof = 0;
  float slack = 0;          // The variance of its length from one wearing to the next.
  float sigma = HUGE_VALF;  // Of the distance in another trial, roughly.
};

// Four labels whose signed volume keeps its sign.
struct Hand {
  std::array<int, 4> labels;
  float volume, variance;
  float flip_chance;  // That a joint turns it over all the same.
};

class MarkerSet {
 public:
  // Markers of different `owners`, such as a person and a box, have no links.
  MarkerSet(std::span<const Posture> postures, std::vector<int> owners);

  // The same set as it is worn in a take, of which these postures are labelled.
  [[nodiscard]] MarkerSet adapted_to(std::span<const Posture> postures) const;

  // The same set on another person, or put on again with its plates exchanged or turned. Only the
  // anatomy then tells the markers apart.
  [[nodiscard]] MarkerSet loosened() const;

  int size() const { return int(owners_.size()); }
  float spacing() const { return spacing_; }
  float extent() const { return extent_; }
  float caution() const { return caution_; }  // More evidence that a name needs.
  const Link& link(int one, int other) const { return links_[one * size() + other]; }
  std::span<const int> neighbours(int label) const { return neighbours_[label]; }  // Best first.
  std::span<const Hand> hands(int label) const { return hands_[label]; }           // Likewise.

  // The variance of a rigid link's length from one trial to the next.
  float rigid_variance(const Link& link) const;
  // The chance that the link is as steady as it seems. `proof` is that of the other trial.
  float rigid_chance(const Link& link, float proof) const;
  // What a joint that was never seen to bend may add to the variance.
  float bending_variance(const Link& link) const;
  // And what putting the markers on again may add.
  float placing_variance() const;

 private:
  void rank_neighbours();
  void find_hands(std::span<const Posture> postures);

  std::vector<int> owners_;
  std::vector<Link> links_;
  std::vector<std::vector<int>> neighbours_;
  std::vector<std::vector<Hand>> hands_;
  float spacing_ = 0, extent_ = 0, caution_ = 0;
};

// From a marker to its nearest, usually.
[[nodiscard]] float spacing_of(std::span<const Posture> postures);

[[nodiscard]] float signed_volume(const std::array<Spot, 4>& corners);

}  // namespace recto::labels
