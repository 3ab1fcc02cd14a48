#include "host/markers/individuals/camera_survey.hpp"

#include <algorithm>
#include <numeric>

#include "host/base/stop.hpp"
#include "host/geometry/statistics.hpp"
#include "host/markers/misfit/view_pair.hpp"

namespace recto::identity {
namespace {

constexpr std::int64_t longest_lag = 600;

struct BestMatch {
  double miss_px = HUGE_VAL;
  std::size_t first = 0, second = 0;

  bool exists() const { return miss_px < HUGE_VAL; }
};

std::pair<std::size_t, std::size_t> places_of(int camera, const Instant& instant) {
  const auto own = std::ranges::equal_range(instant.detections, camera, {}, &Detection::camera);
  return {own.begin() - instant.detections.begin(), own.end() - instant.detections.begin()};
}

// Of the camera that sees fewer, the detection whose best partner is the median one. The very best
// would owe much to chance in a crowd.
BestMatch usual_match(const Epipolars& epipolars, const InstantRays& one, int first_camera,
                      const InstantRays& other, int second_camera) {
  constexpr double least_weight = 0.5;
  const auto [first_start, first_end] = places_of(first_camera, one.instant);
  const auto [second_start, second_end] = places_of(second_camera, other.instant);
  const bool is_by_first = first_end - first_start <= second_end - second_start;
  std::vector<BestMatch> best(is_by_first ? first_end - first_start : second_end - second_start);
  for (std::size_t first = first_start; first < first_end; ++first) {
    for (std::size_t second = second_start; second < second_end; ++second) {
      BestMatch& own = best[is_by_first ? first - first_start : second - second_start];
      const Miss miss = epipolars.miss(one, first, other, second, 2 * own.miss_px);
      if (miss.weight >= least_weight && miss.px < own.miss_px) own = {miss.px, first, second};
    }
  }
  std::erase_if(best, [](const BestMatch& match) { return !match.exists(); });
  std::ranges::stable_sort(best, {}, &BestMatch::miss_px);
  return best.empty() ? BestMatch() : best[(best.size() - 1) / 2];
}

struct SurveyedPair {
  int first, second;
  double usual_px, good_px;  // The median and the lower quartile of the frames.
  double size_px;
  std::int64_t lag = 0;  // Of the second behind the first.

  // So near that no lag would change who is matched.
  bool is_tight() const { return usual_px < std::max(0.06 * size_px, 2 * harmless_residual_px); }
};

// Cameras that are joined into sets, each with its lag behind the others of its set.
struct CameraSets {
  std::vector<int> sets;
  std::vector<std::int64_t> lags;

  explicit CameraSets(std::size_t count) : sets(count), lags(count) {
    std::iota(sets.begin(), sets.end(), 0);
  }

  bool are_apart(const SurveyedPair& pair) const { return sets[pair.first] != sets[pair.second]; }

  void join(const SurveyedPair& pair) {
    if (!are_apart(pair)) return;
    const int joining = sets[pair.second];
    const std::int64_t shift = lags[pair.first] + pair.lag - lags[pair.second];
    for (std::size_t camera = 0; camera < sets.size(); ++camera) {
      if (sets[camera] == joining) sets[camera] = sets[pair.first], lags[camera] += shift;
    }
  }
};

class Surveyor {
 public:
  Surveyor(const Scene& scene, const Epipolars& epipolars, const Rig& rig)
      : scene_(scene), epipolars_(epipolars), rig_(rig) {}

  std::vector<InstantRays> sample(std::size_t most, std::span<const std::int64_t> lags) const {
    const std::size_t count = std::min(most, scene_.frames.size());
    std::vector<InstantRays> instants;
    for (std::size_t at = 0; at < count; ++at) {
      const std::int64_t frame = scene_.frames[(2 * at + 1) * scene_.frames.size() / (2 * count)];
      scene_.read({frame, frame}, lags,
                  [&](Instant& instant) { instants.emplace_back(rig_, std::move(instant)); });
    }
    return instants;
  }

  // Those that have detections at the same time, the best first.
  std::vector<SurveyedPair> pairs_in(std::span<const InstantRays> instants) const {
    std::vector<SurveyedPair> pairs;
    for (int second = 0; second < std::ssize(scene_.cameras); ++second) {
      throw_if_stopped();
      for (int first = 0; first < second; ++first) {
        std::vector<double> misses_px, sizes_px;
        for (const InstantRays& seen : instants) {
          const BestMatch match = usual_match(epipolars_, seen, first, seen, second);
          if (!match.exists()) continue;
          misses_px.push_back(match.miss_px);
          sizes_px.push_back(seen.instant.detections[match.first].outline.size_px);
        }
        if (misses_px.empty()) continue;
        pairs.push_back({first, second, quantile_of(misses_px, 0.5), quantile_of(misses_px, 0.25),
                         quantile_of(sizes_px, 0.5)});
      }
    }
    std::ranges::stable_sort(pairs, {}, &SurveyedPair::usual_px);
    return pairs;
  }

  std::vector<std::int64_t> find_lags(std::span<const SurveyedPair> pairs) const {
    constexpr int most_tries = 3;
    CameraSets joined(scene_.cameras.size());
    for (const SurveyedPair& pair : pairs) {
      if (pair.is_tight()) joined.join(pair);
    }
    std::vector<int> tries(scene_.cameras.size());
    std::vector<SurveyedPair> loose;
    for (const SurveyedPair& pair : pairs) {
      if (!joined.are_apart(pair) ||
          std::min(tries[pair.first], tries[pair.second]) >= most_tries) {
        continue;
      }
      ++tries[pair.first], ++tries[pair.second];
      loose.push_back(pair);
    }
    if (!loose.empty()) search_lags(loose);
    std::ranges::stable_sort(loose, {}, &SurveyedPair::usual_px);
    for (const SurveyedPair& pair : loose) {
      if (pair.usual_px < plausible_px(pair)) joined.join(pair);
    }
    return joined.lags;
  }

  double plausible_px(const SurveyedPair& pair) const {
    return plausible_miss_px(scene_.cameras[pair.first], scene_.cameras[pair.second]);
  }

  Sightings sightings_of(std::span<const SurveyedPair> pairs,
                         std::span<const InstantRays> instants) const {
    Sightings sightings;
    for (const SurveyedPair& pair : pairs) {
      for (const InstantRays& seen : instants) {
        const BestMatch match = usual_match(epipolars_, seen, pair.first, seen, pair.second);
        if (!(match.miss_px <= pair.usual_px)) continue;
        const std::vector<Detection>& all = seen.instant.detections;
        for_common_parts(all[match.first].keypoints, all[match.second].keypoints,
                         [&](const Keypoint& one, const Keypoint& other) {
                           sightings.views.push_back({pair.first, one.x_px, one.y_px});
                           sightings.views.push_back({pair.second, other.x_px, other.y_px});
                           sightings.end_point();
                           return false;
                         });
      }
    }
    return sightings;
  }

 private:
  // Holds some frames of each pair's first camera against all near ones of its second.
  void search_lags(std::span<SurveyedPair> pairs) const {
    constexpr std::size_t anchor_count = 16;
    const std::vector<std::int64_t> none(scene_.cameras.size());
    const std::vector<InstantRays> anchors = sample(anchor_count, none);
    using MissesByLag = std::vector<std::vector<double>>;
    std::vector<MissesByLag> misses_px(pairs.size(), MissesByLag(2 * longest_lag + 1));
    const auto compare = [&](Instant& instant) {
      const InstantRays seen(rig_, std::move(instant));
      for (const InstantRays& anchor : anchors) {
        const std::int64_t lag = seen.instant.frame - anchor.instant.frame;
        for (std::size_t at = 0; at < pairs.size() && std::abs(lag) <= longest_lag; ++at) {
          const BestMatch match =
              usual_match(epipolars_, anchor, pairs[at].first, seen, pairs[at].second);
          if (match.exists()) misses_px[at][lag + longest_lag].push_back(match.miss_px);
        }
      }
    };
    std::int64_t unread = all_frames.first;
    for (const InstantRays& anchor : anchors) {
      const std::int64_t frame = anchor.instant.frame;
      scene_.read({std::max(unread, frame - longest_lag), frame + longest_lag}, none, compare);
      unread = frame + longest_lag + 1;
    }
    for (std::size_t at = 0; at < pairs.size(); ++at) choose_lag(misses_px[at], pairs[at]);
  }

  // By the upper quartile, since an individual at rest fits with any lag.
  static void choose_lag(std::span<std::vector<double>> misses_px, SurveyedPair& pair) {
    constexpr std::size_t fewest_anchors = 6;
    constexpr double least_gain = 2, share = 0.7;
    double least_px = quantile_of(misses_px[longest_lag], share) / least_gain;
    for (std::int64_t lag = -longest_lag; lag <= longest_lag; ++lag) {
      std::vector<double>& own = misses_px[lag + longest_lag];
      if (own.size() < fewest_anchors) continue;
      // A motion that repeats itself fits again after each cycle.
      const double px = quantile_of(own, share) * (1 + 0.5 * double(std::abs(lag)) / longest_lag);
      if (px < least_px) least_px = px, pair.lag = lag, pair.usual_px = quantile_of(own, 0.5);
    }
  }

  const Scene& scene_;
  const Epipolars& epipolars_;
  const Rig& rig_;
};

}  // namespace

double plausible_miss_px(const Camera& one, const Camera& other) {
  constexpr double usual_diagonal_px = 2200;
  const double known_px = std::max(std::hypot(one.width_px, one.height_px),
                                   std::hypot(other.width_px, other.height_px));
  return plausible_residual_share * (known_px > 0 ? known_px : usual_diagonal_px);
}

CameraSurvey survey_cameras(const Scene& scene, const Epipolars& epipolars, Rig& rig) {
  constexpr std::size_t sample_size = 48;
  const std::size_t count = scene.cameras.size();
  const Surveyor surveyor(scene, epipolars, rig);
  CameraSurvey survey{std::vector<std::int64_t>(count), std::vector<bool>(count)};
  std::vector<InstantRays> instants = surveyor.sample(sample_size, survey.lags);
  std::vector<SurveyedPair> pairs = surveyor.pairs_in(instants);
  if (auto lags = surveyor.find_lags(pairs); lags != survey.lags) {
    // Instants keep the frame numbers of most cameras.
    std::vector<std::int64_t> sorted = lags;
    std::ranges::sort(sorted);
    for (std::int64_t& lag : lags) lag -= sorted[count / 2];
    survey.lags = std::move(lags);
    instants = surveyor.sample(sample_size, survey.lags);
    pairs = surveyor.pairs_in(instants);
  }
  std::erase_if(pairs,
                [&](const auto& pair) { return pair.good_px > surveyor.plausible_px(pair); });
  if (pairs.empty()) return survey;

  CameraSets joined(count);
  for (const SurveyedPair& pair : pairs) joined.join(pair);
  const auto size_of_set = [&](const SurveyedPair& pair) {
    return std::ranges::count(joined.sets, joined.sets[pair.first]);
  };
  const int largest = joined.sets[std::ranges::max(pairs, {}, size_of_set).first];
  std::erase_if(pairs, [&](const auto& pair) { return joined.sets[pair.first] != largest; });
  for (std::size_t camera = 0; camera < count; ++camera) {
    survey.fits[camera] = joined.sets[camera] == largest;
  }
  const SurveyedPair& middle = pairs[(pairs.size() - 1) / 2];
  survey.typical_miss_px = std::min(middle.usual_px, 2 * middle.good_px);
  face_the_points(rig, scene.cameras, surveyor.sightings_of(pairs, instants));
  return survey;
}

}  // namespace recto::identity
