#include "host/markers/individuals/groups.hpp"

#include <algorithm>
#include <utility>

#include "host/markers/unlabelled/assignment.hpp"

namespace recto::identity {
namespace {

constexpr double worst_score = -2;

// For each detection, the place of its tracklet's in the other instant.
std::vector<int> places_in(const Instant& other, const Instant& instant) {
  std::vector<int> places;
  for (const Detection& seen : instant.detections) {
    const auto near =
        std::ranges::equal_range(other.detections, seen.camera, {}, &Detection::camera);
    const auto same = std::ranges::find(near, seen.tracklet, &Detection::tracklet);
    places.push_back(same == near.end() ? nobody : int(same - other.detections.begin()));
  }
  return places;
}

// Two people may lie on each other's epipolar lines for a moment, but seldom for long.
std::vector<float> scores_over_time(const std::deque<ScoredInstant>& window, std::size_t now) {
  constexpr float fading = 0.8F;
  const Instant& instant = window[now].seen.instant;
  std::vector<float> sums(window[now].scores.size()), weights(sums.size());
  for (const ScoredInstant& near : window) {
    const std::int64_t ticks = std::abs(near.seen.instant.tick - instant.tick);
    if (ticks > std::int64_t{grouping_reach}) continue;
    const float weight = std::pow(fading, float(ticks));
    const std::vector<int> places = places_in(near.seen.instant, instant);
    for (std::size_t later = 0; later < places.size(); ++later) {
      for (std::size_t earlier = 0; earlier < later && places[later] != nobody; ++earlier) {
        if (places[earlier] == nobody) continue;
        const float score = near.scores[ScoredInstant::slot(places[earlier], places[later])];
        if (std::isnan(score)) continue;
        const std::size_t slot = ScoredInstant::slot(earlier, later);
        sums[slot] += weight * score, weights[slot] += weight;
      }
    }
  }
  for (std::size_t slot = 0; slot < sums.size(); ++slot) sums[slot] /= weights[slot];
  return sums;
}

// Where the geometry cannot tell, things stay as they were, or as the files have them.
float prior_score(const Precedent& one, const Precedent& other) {
  constexpr float by_tracklets = 0.35F, by_labels = 0.15F, by_names = 0.6F;
  const auto agreement = [](int first, int second) {
    return first == nobody || second == nobody ? 0.0F : first == second ? 1.0F : -1.0F;
  };
  const float of_labels = agreement(one.of_label, other.of_label);
  // Until they have been seen to be of different individuals.
  const bool are_namesakes = agreement(one.name, other.name) > 0 && of_labels >= 0;
  return by_tracklets * agreement(one.of_tracklet, other.of_tracklet) + by_labels * of_labels +
         (are_namesakes ? by_names : 0);
}

// Correlation clustering. Each camera in turn shares its detections out among the others' groups.
class Clustering {
 public:
  Clustering(std::span<const Detection> detections, std::vector<float> scores)
      : detections_(detections), scores_(std::move(scores)), groups_(detections.size(), nobody) {}

  std::vector<Group> solve() {
    constexpr int most_rounds = 5;
    bool has_changed = true;
    for (int round = 0; round < most_rounds && std::exchange(has_changed, false); ++round) {
      for (std::size_t first = 0, past = 0; first < detections_.size(); first = past) {
        while (past < detections_.size() && detections_[past].camera == detections_[first].camera) {
          ++past;
        }
        has_changed |= share_out(first, past);
      }
    }
    std::vector<Group> found(detections_.size());
    for (std::size_t at = 0; at < groups_.size(); ++at) found[groups_[at]].push_back(at);
    std::erase_if(found, [](const Group& group) { return group.size() < 2; });
    std::ranges::sort(found);
    return found;
  }

 private:
  // Whether any has new company.
  bool share_out(std::size_t first, std::size_t past) {
    const std::vector<int> before(groups_.begin() + first, groups_.begin() + past);
    std::fill(groups_.begin() + first, groups_.begin() + past, nobody);
    std::vector<bool> is_taken(groups_.size());
    for (const int group : groups_) {
      if (group != nobody) is_taken[group] = true;
    }
    offers_.clear();
    for (std::size_t own = first; own < past; ++own) {
      gains_.assign(groups_.size(), 0);
      for (std::size_t other = 0; other < groups_.size(); ++other) {
        if (groups_[other] == nobody) continue;
        const float score = scores_[ScoredInstant::slot(own, other)];
        if (!std::isnan(score)) gains_[groups_[other]] += score;
      }
      for (int group = 0; group < std::ssize(gains_); ++group) {
        if (gains_[group] > 0) offers_.push_back({int(own), group, gains_[group]});
      }
    }
    for (const Offer& deal : choose_offers(offers_, int(groups_.size()))) {
      groups_[deal.row] = deal.column;
    }
    bool has_changed = false;
    std::size_t vacant = 0;
    for (std::size_t own = first; own < past; ++own) {
      const int old = before[own - first];
      has_changed |= groups_[own] != (old != nobody && is_taken[old] ? old : nobody);
      if (groups_[own] != nobody) continue;
      while (is_taken[vacant]) ++vacant;
      groups_[own] = int(vacant++);
    }
    return has_changed;
  }

  std::span<const Detection> detections_;
  std::vector<float> scores_;
  std::vector<int> groups_;  // Of each detection.
  std::vector<Offer> offers_;
  std::vector<double> gains_;
};

}  // namespace

// A detector errs by a share of the body's size, and a calibration by the same in every body.
ScoredInstant score_instant(InstantRays seen, const Epipolars& epipolars,
                            const CameraSurvey& survey) {
  const std::vector<Detection>& all = seen.instant.detections;
  const double typical_px = survey.typical_miss_px;
  std::vector<float> scores;
  scores.reserve(all.size() * all.size() / 2);
  for (std::size_t later = 0; later < all.size(); ++later) {
    for (std::size_t earlier = 0; earlier < later; ++earlier) {
      const Detection &one = all[earlier], &other = all[later];
      float& score = scores.emplace_back(NAN);
      if (one.camera == other.camera || !survey.fits[one.camera] || !survey.fits[other.camera]) {
        continue;
      }
      const double size_px = (one.outline.size_px + other.outline.size_px) / 2;
      const double gate_px = std::max({5 * typical_px, 0.15 * size_px, 4.0});
      const Miss miss = epipolars.miss(seen, earlier, seen, later, 5 * gate_px);
      if (miss.weight == 0) continue;
      const double blurred_px = miss.px + std::max(typical_px, gate_px / 20);
      score = float(miss.weight * std::max(std::log(gate_px / blurred_px), worst_score));
    }
  }
  return {std::move(seen), std::move(scores)};
}

std::vector<Group> group_detections(const std::deque<ScoredInstant>& window, std::size_t now,
                                    std::span<const Precedent> precedents) {
  constexpr float clear_misfit = -0.5F;
  std::vector<float> scores = scores_over_time(window, now);
  for (std::size_t later = 0; later < precedents.size(); ++later) {
    for (std::size_t earlier = 0; earlier < later; ++earlier) {
      float& score = scores[ScoredInstant::slot(earlier, later)];
      if (score > clear_misfit) score += prior_score(precedents[earlier], precedents[later]);
    }
  }
  return Clustering(window[now].seen.instant.detections, std::move(scores)).solve();
}

}  // namespace recto::identity
