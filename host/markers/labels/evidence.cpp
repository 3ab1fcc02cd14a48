#include "host/markers/labels/evidence.hpp"

#include <algorithm>

namespace recto::labels {
namespace {

// std::lerp() spends branches on exactness.
float mix(float from, float to, float share) { return from + share * (to - from); }

}  // namespace

void References::add(const MarkerSet& set, int label, int neighbour) {
  // By the triangle inequality, and three distances fix a point.
  float range = set.extent();
  for (const Reference& earlier : *this) {
    const Link &known = set.link(label, earlier.label), &side = set.link(neighbour, earlier.label);
    if (side.count == 0) continue;
    range = std::min(range, 2 * (std::min(known.mean, side.mean) + known.sigma));
  }
  if (count_ >= 3) {
    range = std::min(range, 12 * set.link(label, chosen_[2].label).sigma / float(count_ - 2));
  }
  chosen_[count_++] = {neighbour, range};
}

LinkTest::LinkTest(const MarkerSet& set, int label, const Reference& reference)
    : link_(set.link(label, reference.label)),
      squared_range_(reference.range * reference.range),
      rigid_variance_(set.rigid_variance(link_)),
      bending_variance_(set.bending_variance(link_)),
      placing_variance_(set.placing_variance()),
      chance_unproved_(set.rigid_chance(link_, 0)),
      chance_proved_(set.rigid_chance(link_, 1)) {}

// The link is as steady as it seems, or its markers were put on otherwise, or it bends. Each case
// is a Student's t. The wider that is against the range, the less it counts, since the earlier
// references have then said the same.
float LinkTest::evidence(const Spread& distance, float proof) const {
  using Cases = Eigen::Array4f;
  const Cases variance = Cases(0, placing_variance_, bending_variance_, 0) +
                         (rigid_variance_ + link_.slack + distance.variance);
  const float miss = distance.mean - link_.mean;
  const Cases tail = 1 + miss * miss / (4 * variance), wider = squared_range_ + 7 * variance;
  const Cases squared_ratio = 0.14F * wider / (variance * tail * tail.square().square());
  const Cases ratio = (squared_range_ / (2 * wider) * squared_ratio.log()).exp();

  // A link that swings in the take is a joint, unless the trial proves that it cannot swing.
  const float steadiness = 1 / (1 + distance.variance / (9 * rigid_variance_));
  const float chance = mix(chance_unproved_, chance_proved_, proof * steadiness) *
                       mix(std::max(steadiness, 0.8F), 1, link_.proof);
  const float sum = mix(ratio[2], mix(ratio[0], ratio[1], 0.15F), chance);
  constexpr float least = 0.007F;  // The reference itself may be mistaken.
  return std::log(least + sum * mix(1, std::max(steadiness, 0.05F), link_.proof));
}

float hand_evidence(const Hand& hand, float volume) {
  const float agreement = 1 / (1 + std::exp(-2 * volume * hand.volume / hand.variance));
  return std::log(2 * mix(hand.flip_chance, 1 - hand.flip_chance, agreement));
}

}  // namespace recto::labels
