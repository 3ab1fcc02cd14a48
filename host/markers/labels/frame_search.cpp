#include "host/markers/labels/frame_search.hpp"

#include <algorithm>
#include <map>

#include "host/markers/labels/evidence.hpp"

namespace recto::labels {
namespace {

constexpr int no_point = -1;
constexpr float beam_depth = 16;  // A guess with so much less evidence than the best is dropped.
constexpr float shunning = 2;
constexpr float least_margin = 2.5F;  // Over the best guess that differs.

// Each label comes when its links to the earlier ones say most about it.
std::vector<int> order_labels(const MarkerSet& set, std::span<const int> points, int first_label) {
  std::vector<std::array<float, 3>> tightest(set.size());
  std::vector<int> waiting, order;
  const auto place = [&](int placed) {
    for (const int label : waiting) {
      std::array<float, 3>& best = tightest[label];
      best[0] = std::max(best[0], 1 / set.link(label, placed).sigma);
      std::ranges::sort(best);
    }
  };
  for (int label = 0; label < set.size(); ++label) {
    if (points[label] == no_point) waiting.push_back(label);
  }
  for (int label = 0; label < set.size(); ++label) {
    if (points[label] != no_point) place(label);
  }
  while (!waiting.empty()) {
    auto next = std::ranges::max_element(waiting, {}, [&](int label) {
      return tightest[label][0] + tightest[label][1] + tightest[label][2];
    });
    if (std::ssize(waiting) == set.size()) next = waiting.begin() + first_label;
    order.push_back(*next);
    waiting.erase(next);
    place(order.back());
  }
  return order;
}

class FrameSearch {
 public:
  FrameSearch(const MarkerSet& set, std::span<const Piece> pieces, int frame)
      : set_(set), frame_(frame) {
    Guess fixed{std::vector(set.size(), no_point)};
    for (const bool is_free : {true, false}) {
      for (const Piece& piece : pieces) {
        if (is_free != (piece.label == no_label) || !is_seen(piece.at(frame))) continue;
        if (!is_free) fixed.points[piece.label] = int(places_.size());
        free_points_ += is_free;
        places_.push_back(int(&piece - pieces.data()));
        spots_.push_back(piece.at(frame));
      }
    }
    guesses_ = {std::move(fixed)};
    measure(pieces);
  }

  FrameLabels run(const SearchSettings& settings) {
    for (const int place : places_) {
      const auto found = std::ranges::find(settings.shunned, place, &std::pair<int, int>::first);
      shunned_.push_back(found == settings.shunned.end() ? no_label : found->second);
    }
    const std::vector<int> order = order_labels(set_, guesses_[0].points, settings.first_label);
    const float share = std::clamp(float(free_points_) / float(order.size()), 0.5F, 0.9F);
    log_odds_of_presence_ = std::log(share / (1 - share));
    for (const int label : order) extend(label, settings.beam_width);
    const Guess& best = guesses_[0];
    FrameLabels found{.evidence = best.evidence, .frame = frame_, .points = free_points_};
    for (const int label : order) {
      const auto disputes = [&](const Guess& rival) {
        return rival.evidence > best.evidence - least_margin &&
               rival.points[label] != best.points[label];
      };
      if (best.points[label] == no_point || is_doubted_[label]) continue;
      if (std::ranges::any_of(guesses_, disputes)) continue;
      found.labels.emplace_back(places_[best.points[label]], label);
    }
    return found;
  }

 private:
  struct Guess {
    std::vector<int> points;  // By label.
    float evidence = 0;
  };
  struct Extension {
    float evidence;
    int guess, point;
  };

  void measure(std::span<const Piece> pieces) {
    constexpr int samples = 20;
    const std::size_t count = places_.size();
    distances_.resize(free_points_ * count);
    std::vector<float> lengths;
    for (std::size_t one = 0; one < std::size_t(free_points_); ++one) {
      const Piece& own = pieces[places_[one]];
      for (std::size_t other = one + 1; other < count; ++other) {
        const Piece& piece = pieces[places_[other]];
        const int from = std::max(own.first, piece.first);
        const int to = std::min(own.last(), piece.last());
        lengths.assign(1, (spots_[one] - spots_[other]).norm());
        for (int at = from; at <= to; at += (to - from) / samples + 1) {
          lengths.push_back((own.at(at) - piece.at(at)).norm());
        }
        const Spread distance = distances_[one * count + other] = spread_of(lengths);
        if (other < std::size_t(free_points_)) distances_[other * count + one] = distance;
      }
      proofs_.push_back(proof_in(std::span(distances_).subspan(one * count, count)));
    }
  }

  // For each free point as `label`, when the reference is at `point`. Most guesses share these.
  const std::vector<float>& evidence_of_link(int label, const Reference& reference, int point) {
    const auto [entry, is_new] = of_links_.try_emplace({reference.label, point, reference.range});
    if (!is_new) return entry->second;
    const LinkTest test(set_, label, reference);
    entry->second.resize(free_points_);
    for (int free = 0; free < free_points_; ++free) {
      if (is_taken_by_all_[free]) continue;
      entry->second[free] = test.evidence(distances_[free * places_.size() + point], proofs_[free]);
    }
    return entry->second;
  }

  float evidence_of_hands(const Guess& guess, int label, int point) const {
    float evidence = 0;
    int counted = 0;
    for (const Hand& hand : set_.hands(label)) {
      std::array<Spot, 4> corners;
      int placed = 0;
      for (const int member : hand.labels) {
        const int corner = member == label ? point : guess.points[member];
        if (corner == no_point) break;
        corners[placed++] = spots_[corner];
      }
      if (placed < 4) continue;
      evidence += hand_evidence(hand, signed_volume(corners));
      if (++counted == counted_hands) break;
    }
    return evidence;
  }

  void extend(int label, std::size_t beam_width) {
    of_links_.clear();
    is_taken_by_all_.assign(places_.size(), false);
    for (int other = 0; other < set_.size(); ++other) {
      const int point = guesses_[0].points[other];
      const auto agrees = [&](const Guess& guess) { return guess.points[other] == point; };
      if (point != no_point) is_taken_by_all_[point] = std::ranges::all_of(guesses_, agrees);
    }
    std::vector<Extension> extensions;
    std::vector<float> evidence;
    float best = guesses_[0].evidence;
    for (int index = 0; index < std::ssize(guesses_); ++index) {
      const Guess& guess = guesses_[index];
      extensions.push_back({guess.evidence, index, no_point});
      evidence.assign(free_points_, guess.evidence);
      int left = free_points_;
      for (const int point : guess.points) {
        if (point != no_point && point < free_points_) evidence[point] = -HUGE_VALF, --left;
      }
      const auto is_placed = [&](int other) { return guess.points[other] != no_point; };
      for (const Reference& reference : References(set_, label, is_placed)) {
        const std::vector<float>& of_link =
            evidence_of_link(label, reference, guess.points[reference.label]);
        for (int point = 0; point < free_points_; ++point) evidence[point] += of_link[point];
      }
      // Any point that is left may be the marker.
      const float prior = std::min(log_odds_of_presence_ - std::log(float(left)), -0.5F);
      for (int point = 0; point < free_points_; ++point) {
        if (shunned_[point] == label) evidence[point] -= shunning;
        if (evidence[point] + prior < best - beam_depth) continue;
        extensions.push_back(
            {evidence[point] + prior + evidence_of_hands(guess, label, point), index, point});
        best = std::max(best, extensions.back().evidence);
      }
    }
    std::erase_if(extensions,
                  [&](const Extension& one) { return one.evidence < best - beam_depth; });
    // A symmetrical group has two readings to the end, which must both be there to be doubted.
    const std::size_t close = std::ranges::count_if(
        extensions, [&](const Extension& one) { return one.evidence > best - least_margin; });
    const std::span kept =
        std::span(extensions)
            .first(std::min(extensions.size(), std::clamp(close, beam_width, 4 * beam_width)));
    std::ranges::partial_sort(extensions, extensions.begin() + std::ssize(kept), std::greater(),
                              &Extension::evidence);
    const std::vector<int>& leading = guesses_[kept[0].guess].points;
    for (const Extension& dropped : std::span(extensions).subspan(kept.size())) {
      if (dropped.evidence < best - least_margin) continue;
      for (int other = 0; other < set_.size(); ++other) {
        if (guesses_[dropped.guess].points[other] != leading[other]) is_doubted_[other] = true;
      }
    }
    std::vector<Guess> next;
    next.reserve(kept.size());
    for (const Extension& extension : kept) {
      next.push_back({guesses_[extension.guess].points, extension.evidence});
      next.back().points[label] = extension.point;
    }
    guesses_ = std::move(next);
  }

  const MarkerSet& set_;
  int frame_;
  // Of each point of the frame. Those without a label come first.
  std::vector<int> places_;
  std::vector<Spot> spots_;
  int free_points_ = 0;
  std::vector<Spread> distances_;  // From each free point to every point.
  std::vector<float> proofs_;
  std::map<std::tuple<int, int, float>, std::vector<float>> of_links_;
  std::vector<bool> is_taken_by_all_;
  std::vector<int> shunned_;  // For each point, a label.
  float log_odds_of_presence_ = 0;
  std::vector<bool> is_doubted_ = std::vector<bool>(set_.size());  // By a guess that was dropped.
  std::vector<Guess> guesses_;                                     // The best first.
};

}  // namespace

FrameLabels search_frame(const MarkerSet& set, std::span<const Piece> pieces, int frame,
                         const SearchSettings& settings) {
  return FrameSearch(set, pieces, frame).run(settings);
}

}  // namespace recto::labels
