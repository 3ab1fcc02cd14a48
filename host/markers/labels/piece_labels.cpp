#include "host/markers/labels/piece_labels.hpp"

#include <algorithm>
#include <utility>

#include "host/base/parallel.hpp"
#include "host/markers/labels/evidence.hpp"

namespace recto::labels {
namespace {

struct Claim {
  int piece, label;
  float evidence;  // Beyond what the piece needs for any label.
};

class PieceJudge {
 public:
  PieceJudge(const MarkerSet& set, const Roster& roster, const Piece& piece)
      : set_(set),
        roster_(roster),
        piece_(piece),
        frames_(piece.sample(samples, piece.first, piece.last())) {
    std::vector<float> lengths(frames_.size());
    for (int label = 0; label < set.size(); ++label) {
      for (std::size_t at = 0; at < frames_.size(); ++at) {
        lengths[at] = (piece.at(frames_[at]) - roster.at(label, frames_[at])).norm();
      }
      distances_.push_back(label == piece.label ? Spread() : spread_of(lengths));
    }
    proof_ = proof_in(distances_);
  }

  // A short piece may well be a ghost, and fit by chance.
  float needed() const { return set_.caution() + 0.5F + 7 / (1 + float(piece_.length()) / 12); }

  float evidence(int label) const {
    // Whichever piece has that label now would get this one's in exchange.
    const auto now = [&](int other) { return other == piece_.label ? label : other; };
    const auto is_placed = [&](int other) {
      return 4 * distances_[now(other)].count >= std::ssize(frames_);
    };
    const auto nearest = std::ranges::find_if(set_.neighbours(label), is_placed);
    if (nearest == set_.neighbours(label).end()) return continuity(label);
    const float miss = std::abs(distances_[now(*nearest)].mean - set_.link(label, *nearest).mean);
    if (miss > 3 * set_.spacing() + 8 * set_.link(label, *nearest).sigma) return -HUGE_VALF;

    float sum = 0;
    for (const Reference& reference : References(set_, label, is_placed)) {
      sum += LinkTest(set_, label, reference).evidence(distances_[now(reference.label)], proof_);
      constexpr float hopeless = -6;
      if (sum < hopeless) return sum;
    }
    return sum + hands(label) + continuity(label);
  }

 private:
  static constexpr int samples = 24;

  float hands(int label) const {
    float sum = 0;
    int counted = 0;
    for (const Hand& hand : set_.hands(label)) {
      float volumes = 0, count = 0;
      for (const int frame : frames_) {
        std::array<Spot, 4> corners;
        std::ranges::transform(hand.labels, corners.begin(), [&](int member) {
          return member == label ? piece_.at(frame)
                                 : roster_.at(member == piece_.label ? label : member, frame);
        });
        if (const float volume = signed_volume(corners); !std::isnan(volume)) {
          volumes += volume, ++count;
        }
      }
      if (count == 0) continue;
      sum += hand_evidence(hand, volumes / count);
      if (++counted == counted_hands) break;
    }
    return sum;
  }

  // A short piece can vouch for little, and the longer a piece is, the more its own links count.
  float continuity(int label) const {
    constexpr int longest_gap = 40;
    const auto say_of = [&](const Piece& other) {
      return float(other.length()) / (float(other.length() + 2) + float(piece_.length()) / 4);
    };
    float sum = 0;
    if (const Piece* earlier =
            roster_.first_holder(label, piece_.first - 1, piece_.first - longest_gap)) {
      if (earlier->last() < piece_.first)
        sum += say_of(*earlier) * continuity_evidence(*earlier, piece_, set_.spacing());
    }
    if (const Piece* later =
            roster_.first_holder(label, piece_.last() + 1, piece_.last() + longest_gap)) {
      if (later->first > piece_.last())
        sum += say_of(*later) * continuity_evidence(piece_, *later, set_.spacing());
    }
    return sum;
  }

  const MarkerSet& set_;
  const Roster& roster_;
  const Piece& piece_;
  std::vector<int> frames_;
  std::vector<Spread> distances_;  // To each label's holders.
  float proof_ = 0;
};

// Where no joint was seen to bend, the links across one err alike, and their evidence overstates.
float clear_margin(const MarkerSet& set, int label) {
  const std::span near = set.neighbours(label);
  return std::lerp(6.0F, 2.5F, near.empty() ? 1 : set.link(label, near[0]).proof);
}

// For each piece, those that count or come near to it.
std::vector<std::vector<Claim>> claims_of(const MarkerSet& set, std::span<const Piece> pieces,
                                          const Roster& roster) {
  std::vector<std::vector<Claim>> claims(pieces.size());
  for_each_in_parallel(int(pieces.size()), [&](int index) {
    if (pieces[index].is_disputed) return;
    const PieceJudge judge(set, roster, pieces[index]);
    for (int label = 0; label < set.size(); ++label) {
      const float evidence = judge.evidence(label) - judge.needed();
      if (evidence > -clear_margin(set, label)) claims[index].push_back({index, label, evidence});
    }
  });
  return claims;
}

// Whether another label would do nearly as well, once its holder has made way.
bool is_doubtful(const MarkerSet& set, const Piece& piece, std::span<const Piece> pieces,
                 std::span<const std::vector<Claim>> claims, const Roster& roster) {
  const auto evidence = [&](const Piece& one, int label) {
    const std::vector<Claim>& own = claims[&one - pieces.data()];
    const auto found = std::ranges::find(own, label, &Claim::label);
    return found == own.end() ? 0 : found->evidence;
  };
  return std::ranges::any_of(claims[&piece - pieces.data()], [&](const Claim& other) {
    if (other.label == piece.label) return false;
    float loss = 0;
    for (const int frame : piece.sample(5, piece.first, piece.last())) {
      const Piece* holder = roster.holder(other.label, frame);
      if (!holder) continue;
      const bool can_exchange = 2 * piece.length() > holder->length();
      loss =
          std::max(loss, evidence(*holder, other.label) -
                             (can_exchange ? std::max(evidence(*holder, piece.label), 0.0F) : 0));
    }
    return evidence(piece, piece.label) - other.evidence + loss < clear_margin(set, other.label);
  });
}

// Two of its three steadiest links are broken. One may be the neighbour's fault.
bool misfits(const MarkerSet& set, const Roster& roster, const Piece& piece, int frame) {
  int tested = 0, broken = 0;
  for (const int neighbour : set.neighbours(piece.label)) {
    const Link& link = set.link(piece.label, neighbour);
    if (link.proof < 0.5F || link.sigma > set.spacing() / 2) break;
    const float miss = std::abs((piece.at(frame) - roster.at(neighbour, frame)).norm() - link.mean);
    if (std::isnan(miss)) continue;
    broken += miss > 3.5F * link.sigma;
    if (++tested == 3) break;
  }
  return broken >= 2;
}

}  // namespace

Relabelling relabel(const MarkerSet& set, std::span<Piece> pieces, Roster& roster) {
  const std::vector<std::vector<Claim>> claims = claims_of(set, pieces, roster);
  std::vector<Claim> ranked;
  for (const std::vector<Claim>& own : claims) {
    std::ranges::copy_if(own, std::back_inserter(ranked),
                         [](auto& one) { return one.evidence > 0; });
  }
  std::ranges::stable_sort(ranked, std::greater(), [&](const Claim& claim) {
    return claim.evidence * std::sqrt(float(pieces[claim.piece].length()));
  });
  Relabelling result;
  std::vector<int> before;
  for (Piece& piece : pieces) before.push_back(std::exchange(piece.label, no_label));
  roster.clear();
  for (const Claim& claim : ranked) {
    Piece& piece = pieces[claim.piece];
    if (piece.label != no_label || !roster.enter(piece, claim.label)) continue;
    result.evidence += claim.evidence * float(piece.length());
  }

  std::vector<int> after;
  for (const Piece& piece : pieces) {
    const bool is_kept =
        piece.label != no_label && !is_doubtful(set, piece, pieces, claims, roster);
    after.push_back(is_kept ? piece.label : no_label);
  }
  roster.clear();
  for (std::size_t index = 0; index < pieces.size(); ++index) {
    pieces[index].label = no_label;
    if (after[index] != no_label) roster.enter(pieces[index], after[index]);
    result.changes += after[index] != before[index];
  }
  return result;
}

std::vector<Piece> cut_at_misfits(const MarkerSet& set, std::span<const Piece> pieces,
                                  const Roster& roster) {
  constexpr int shortest_fit = 8;  // Between two misfits.
  std::vector<Piece> parts;
  for (const Piece& piece : pieces) {
    int start = piece.first;
    const auto cut_before = [&](int end, int label) {
      Piece part = piece.part(std::exchange(start, end), end - 1);
      part.label = label;
      if (part.length() > 0) parts.push_back(part);
    };
    for (int frame = piece.first; piece.label != no_label && frame <= piece.last(); ++frame) {
      if (!misfits(set, roster, piece, frame)) continue;
      cut_before(frame, piece.label);
      for (int ahead = frame + 1; ahead <= std::min(frame + shortest_fit, piece.last()); ++ahead) {
        if (misfits(set, roster, piece, ahead)) frame = ahead;
      }
      cut_before(frame + 1, no_label);
    }
    start == piece.first ? parts.push_back(piece) : cut_before(piece.last() + 1, piece.label);
  }
  return parts;
}

}  // namespace recto::labels
