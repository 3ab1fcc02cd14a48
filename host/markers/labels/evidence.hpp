// Evidence that a point has a label: the logarithm of how much likelier its place is for that
// marker than for any other point.
#pragma once

#include "host/markers/labels/marker_set.hpp"

namespace recto::labels {

// A neighbour against which a label is measured.
struct Reference {
  int label;
  float range;  // Of the distances that a stray point might have, given the earlier references.
};

class References {
 public:
  static constexpr int most = 8;

  // The label's best neighbours among those for which `is_placed` holds.
  References(const MarkerSet& set, int label, const auto& is_placed) {
    for (const int neighbour : set.neighbours(label)) {
      if (is_placed(neighbour)) add(set, label, neighbour);
      if (count_ == most) break;
    }
  }

  const Reference* begin() const { return chosen_.data(); }
  const Reference* end() const { return begin() + count_; }

 private:
  void add(const MarkerSet& set, int label, int neighbour);

  std::array<Reference, most> chosen_{};
  int count_ = 0;
};

// Points against one reference.
class LinkTest {
 public:
  LinkTest(const MarkerSet& set, int label, const Reference& reference);

  // From a point's distance to the reference in a take, in which the point has this `proof`.
  [[nodiscard]] float evidence(const Spread& distance, float proof) const;

 private:
  const Link& link_;
  float squared_range_, rigid_variance_, bending_variance_, placing_variance_;
  float chance_unproved_, chance_proved_;
};

// So many of a label's hands count, since they say much the same.
inline constexpr int counted_hands = 4;

[[nodiscard]] float hand_evidence(const Hand& hand, float volume);

}  // namespace recto::labels
