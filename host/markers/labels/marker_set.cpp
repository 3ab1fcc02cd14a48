#include "host/markers/labels/marker_set.hpp"

#include <Eigen/Geometry>
#include <algorithm>
#include <set>

#include "host/geometry/statistics.hpp"

namespace recto::labels {
namespace {

float square(float value) { return value * value; }

Spread spread_within(std::span<const float> values, float centre, float reach) {
  float sum = 0, squares = 0;
  int count = 0;
  for (const float value : values) {
    const float offset = value - centre;
    if (std::abs(offset) <= reach) sum += offset, squares += offset * offset, ++count;
  }
  if (count == 0) return {};
  const float mean = sum / float(count);
  return {centre + mean, std::max(squares / float(count) - mean * mean, 0.0F), count};
}

std::vector<Link> measure_links(std::span<const Posture> postures, std::span<const int> owners) {
  const std::size_t size = owners.size();
  std::vector<Spread> spreads(size * size);
  std::vector<float> distances(postures.size());
  for (std::size_t one = 0; one < size; ++one) {
    for (std::size_t other = 0; other < one; ++other) {
      if (owners[one] != owners[other]) continue;
      for (std::size_t at = 0; at < postures.size(); ++at) {
        distances[at] = (postures[at][one] - postures[at][other]).norm();
      }
      spreads[one * size + other] = spreads[other * size + one] = spread_of(distances);
    }
  }
  std::vector<float> proofs;
  for (std::size_t one = 0; one < size; ++one) {
    proofs.push_back(proof_in(std::span(spreads).subspan(one * size, size)));
  }
  std::vector<Link> links;
  for (std::size_t at = 0; at < spreads.size(); ++at) {
    links.push_back({spreads[at], std::min(proofs[at / size], proofs[at % size])});
  }
  return links;
}

Spread volume_of(const std::array<int, 4>& four, std::span<const Posture> postures) {
  constexpr std::size_t most_postures = 32;
  std::vector<float> volumes;
  for (std::size_t at = 0; at < postures.size(); at += postures.size() / most_postures + 1) {
    const Posture& spots = postures[at];
    volumes.push_back(
        signed_volume({spots[four[0]], spots[four[1]], spots[four[2]], spots[four[3]]}));
  }
  return spread_of(volumes);
}

}  // namespace

Spread spread_of(std::span<const float> values) {
  const auto first = std::ranges::find_if(values, [](float value) { return !std::isnan(value); });
  if (first == values.end()) return {};
  const Spread all = spread_within(values, *first, HUGE_VALF);
  if (all.count < 12 || all.variance == 0) return all;
  return spread_within(values, all.mean, 3.2F * std::sqrt(all.variance));
}

float proof_in(std::span<const Spread> distances) {
  constexpr float telling_change = 0.025F;
  std::vector<double> changes;
  changes.reserve(distances.size());
  for (const Spread& distance : distances) {
    if (distance.mean > 0) changes.push_back(distance.variance / square(distance.mean));
  }
  const auto usual = float(quantile_of(changes, 0.5));
  return usual / (usual + square(telling_change));
}

float spacing_of(std::span<const Posture> postures) {
  constexpr std::size_t most_postures = 8;
  std::vector<double> nearest;
  for (std::size_t at = 0; at < postures.size(); at += postures.size() / most_postures + 1) {
    for (const Spot& one : postures[at]) {
      float least = HUGE_VALF;
      for (const Spot& other : postures[at]) {
        if (const float apart = (one - other).norm(); apart > 0) least = std::min(least, apart);
      }
      if (least < HUGE_VALF) nearest.push_back(least);
    }
  }
  return float(quantile_of(nearest, 0.5));
}

float signed_volume(const std::array<Spot, 4>& corners) {
  const auto& [apex, one, two, three] = corners;
  return (one - apex).cross(two - apex).dot(three - apex);
}

MarkerSet::MarkerSet(std::span<const Posture> postures, std::vector<int> owners)
    : owners_(std::move(owners)), links_(measure_links(postures, owners_)) {
  std::vector<double> farthest;
  for (int one = 0; one < size(); ++one) {
    const auto own = std::span(links_).subspan(one * size(), size());
    if (const float most = std::ranges::max(own, {}, &Link::mean).mean; most > 0)
      farthest.push_back(most);
  }
  spacing_ = spacing_of(postures), extent_ = float(quantile_of(farthest, 0.5));
  rank_neighbours();
  find_hands(postures);
}

MarkerSet MarkerSet::adapted_to(std::span<const Posture> postures) const {
  constexpr int fewest_postures = 6;
  MarkerSet adapted = *this;
  const std::vector<Link> worn = measure_links(postures, owners_);
  for (std::size_t at = 0; at < worn.size(); ++at) {
    if (worn[at].count < fewest_postures) continue;
    Link& link = adapted.links_[at];
    // Where the take itself bends the link, or cannot show that it does not, the trial's length is
    // one more that it may have. Otherwise the markers were only put on differently.
    const float change = square(worn[at].mean - link.mean);
    link.variance = std::max(link.variance, worn[at].variance) +
                    std::lerp(change, std::min(change, worn[at].variance), worn[at].proof) / 2;
    link.mean = worn[at].mean;
    link.count += worn[at].count;
    link.slack = 0;
    link.proof = std::max(link.proof, worn[at].proof);
  }
  adapted.rank_neighbours();
  // A hand across a joint may turn over in postures that the trial lacks.
  for (std::vector<Hand>& own : adapted.hands_) {
    for (Hand& hand : own) {
      const Spread volume = volume_of(hand.labels, postures);
      if (volume.count < fewest_postures) continue;
      hand.variance += 2 * volume.variance + square(volume.mean - hand.volume);
    }
  }
  return adapted;
}

MarkerSet MarkerSet::loosened() const {
  MarkerSet loose = *this;
  for (Link& link : loose.links_) link.slack = square(0.013F * extent_) + square(0.07F * link.mean);
  loose.rank_neighbours();
  // They are then all that tells left from right.
  for (std::vector<Hand>& own : loose.hands_) {
    for (Hand& hand : own) hand.variance *= 0.45F, hand.flip_chance = 0.04F;
  }
  loose.caution_ = 2;
  return loose;
}

float MarkerSet::rigid_variance(const Link& link) const {
  return link.variance + square(0.0012F * extent_) + square(0.012F * link.mean);
}

float MarkerSet::bending_variance(const Link& link) const {
  return square(0.2F * link.mean) + square(0.04F * extent_);
}

float MarkerSet::placing_variance() const { return square(0.01F * extent_); }

float MarkerSet::rigid_chance(const Link& link, float proof) const {
  constexpr float most = 0.92F;
  const float by_nearness = most / (1 + square(link.mean / (0.2F * extent_)));
  return std::lerp(most, by_nearness, (1 - link.proof) * (1 - proof));
}

void MarkerSet::rank_neighbours() {
  neighbours_.assign(size(), {});
  for (int one = 0; one < size(); ++one) {
    for (int other = 0; other < size(); ++other) {
      Link& link = links_[one * size() + other];
      if (link.count == 0) continue;
      const float chance = rigid_chance(link, 0), rigid = rigid_variance(link) + link.slack;
      link.sigma =
          std::sqrt(rigid) * std::pow(1 + bending_variance(link) / rigid, (1 - chance) / 2);
      neighbours_[one].push_back(other);
    }
    std::ranges::stable_sort(neighbours_[one], {}, [&](int to) { return link(one, to).sigma; });
  }
}

void MarkerSet::find_hands(std::span<const Posture> postures) {
  constexpr std::size_t most_neighbours = 7, kept_for_each = 2;
  const auto strength = [](const Hand& hand) { return square(hand.volume) / hand.variance; };
  const auto hand_of = [&](std::array<int, 4> four) {
    std::ranges::sort(four);
    // A corner that may move by its links' sigma changes the volume by that times a face's size.
    float longest = 0, loosest = 0, proof = 1;
    for (int one = 0; one < 4; ++one) {
      for (int other = 0; other < one; ++other) {
        const Link& edge = link(four[one], four[other]);
        longest = std::max(longest, edge.mean), proof = std::min(proof, edge.proof);
        loosest = std::max(loosest, std::lerp(0.1F, 0.03F, edge.proof) * edge.mean +
                                        0.5F * std::sqrt(edge.variance));
      }
    }
    const Spread volume = volume_of(four, postures);
    return Hand{four, volume.mean, volume.variance + square(0.6F * loosest * square(longest)),
                std::lerp(0.33F, 0.04F, proof)};
  };
  hands_.assign(size(), {});
  std::set<std::array<int, 4>> known;
  const auto add_best = [&](int label, std::span<const int> near) {
    std::vector<Hand> found;
    for (std::size_t third = 0; third < near.size(); ++third) {
      for (std::size_t second = 0; second < third; ++second) {
        for (std::size_t first = 0; first < second; ++first) {
          const Hand hand = hand_of({label, near[first], near[second], near[third]});
          if (strength(hand) > 2) found.push_back(hand);
        }
      }
    }
    std::ranges::stable_sort(found, std::greater(), strength);
    found.resize(std::min(found.size(), kept_for_each));
    for (const Hand& hand : found) {
      if (!known.insert(hand.labels).second) continue;
      for (const int member : hand.labels) hands_[member].push_back(hand);
    }
  };
  for (int label = 0; label < size(); ++label) {
    const std::span all = neighbours(label);
    add_best(label, all.first(std::min(all.size(), most_neighbours)));
    // A plate of markers is flat, so only markers further apart can show its side.
    std::vector<int> apart{label};
    for (const int next : all) {
      const auto is_near = [&](int one) { return link(one, next).mean < 0.09F * extent_; };
      if (apart.size() <= most_neighbours && std::ranges::none_of(apart, is_near))
        apart.push_back(next);
    }
    add_best(label, std::span(apart).subspan(1));
  }
  for (std::vector<Hand>& own : hands_) std::ranges::stable_sort(own, std::greater(), strength);
}

}  // namespace recto::labels
