#include "host/markers/timing/first_look.hpp"

#include <algorithm>
#include <set>

#include "host/geometry/statistics.hpp"

namespace recto {
namespace {

struct Glimpse {
  double miss_px, slope_px;  // The slope is what a frame's lag would add.
  double chance_px;          // What unlabelled dots miss a line beside that one by.
};

// A score test of whether views miss with the motion, for a lag and for a drift.
struct MotionScore {
  Eigen::Array2d sums{0, 0}, squares{0, 0};

  void add(const MotionScore& other, int sign) {
    sums += sign * other.sums, squares += other.squares;
  }
  bool stands_out() const { return (sums.abs() > 3.6 * squares.sqrt()).any(); }
};

struct GlimpsedPair {
  int first, second;
  Eigen::Matrix3d fundamental;
  std::vector<std::vector<Glimpse>> frames;

  void add(std::span<const MovingRay> seeds, std::span<const MovingRay> others) {
    constexpr float aside_px = 10;
    std::vector<Glimpse> glimpses;
    for (const MovingRay& seed : seeds) {
      const std::span<const MovingRay> namesakes = namesakes_of(seed, others);
      if (namesakes.empty() || !seed.is_followed) continue;
      const LineOfRay line(fundamental, seed, namesakes[0].pixel_area);
      const MovingRay* nearest = namesakes.data();
      float least_px = HUGE_VALF, above_px = HUGE_VALF, below_px = HUGE_VALF;
      for (const MovingRay& ray : namesakes) {
        const float miss_px = line.miss_px(ray);
        if (std::abs(miss_px) < least_px) least_px = std::abs(miss_px), nearest = &ray;
        above_px = std::min(above_px, std::abs(miss_px - aside_px));
        below_px = std::min(below_px, std::abs(miss_px + aside_px));
      }
      MovingRay later = seed;
      later.u += seed.mean_velocity.x(), later.v += seed.mean_velocity.y();
      const double miss_px = signed_residual_px(fundamental, seed, *nearest);
      const double slope_px = signed_residual_px(fundamental, later, *nearest) - miss_px;
      if (!std::isfinite(slope_px)) continue;
      glimpses.push_back({miss_px, slope_px, std::sqrt(above_px * below_px)});
    }
    if (!glimpses.empty()) frames.push_back(std::move(glimpses));
  }

  bool misses_for_a_while(double noise_px, bool is_labelled, std::size_t enough) const {
    const double floor_px = noise_px / 2;
    const double harmless_px = std::max(harmless_residual_px, 2.2 * noise_px);
    for (std::size_t start = 0; start < frames.size(); ++start) {
      double misses = 0, chances = 0;
      std::size_t count = 0;
      for (std::size_t at = start; at < frames.size() && count < enough; ++at) {
        for (const Glimpse& seen : frames[at]) {
          misses += std::log(std::abs(seen.miss_px) + floor_px);
          chances += std::log(seen.chance_px + floor_px), ++count;
        }
      }
      if (count < enough) break;
      if (misses < double(count) * std::log(harmless_px)) continue;
      if (is_labelled || misses > chances - 0.2 * double(count)) return true;
    }
    return false;
  }

  MotionScore motion_score(double noise_px) const {
    std::vector<double> misses_px;
    for (const std::vector<Glimpse>& glimpses : frames) {
      for (const Glimpse& seen : glimpses) misses_px.push_back(seen.miss_px);
    }
    const double usual_px = quantile_of(misses_px, 0.5), limit_px = 2.5 * noise_px;
    MotionScore all;
    for (std::size_t at = 0; at < frames.size(); ++at) {
      const Eigen::Array2d basis(1, (double(at) + 0.5) / double(frames.size()) - 0.5);
      for (const Glimpse& seen : frames[at]) {
        const Eigen::Array2d score = basis *
                                     std::clamp(seen.slope_px, -4 * limit_px, 4 * limit_px) *
                                     std::clamp(seen.miss_px - usual_px, -limit_px, limit_px);
        all.sums += score, all.squares += score.square();
      }
    }
    return all;
  }
};

std::vector<GlimpsedPair> neighbouring_pairs(std::span<const CameraFilm> films) {
  const int count = int(films.size());
  std::vector<GlimpsedPair> pairs;
  for (int first = 0; first < count; ++first) {
    for (int apart = 1; apart <= std::min(2, count - 1); ++apart) {
      const int second = (first + apart) % count;
      pairs.push_back({first, second, films[first].fundamental_to(films[second])});
    }
  }
  return pairs;
}

std::set<std::int64_t> frames_to_glimpse(std::span<CameraFilm> films) {
  constexpr double wanted_dots = 1200, most_dots = 40'000;
  CameraFilm& longest = *std::ranges::max_element(
      films, {}, [](const CameraFilm& film) { return film.clock().frames.count(); });
  double dots = 1;
  for (const std::int64_t frame : longest.spread_frames(3)) {
    dots = std::max(dots, double(longest.footage().dots_at(longest.camera(), frame).size()));
  }
  const double count =
      std::min(wanted_dots / std::min(dots, 16.0), most_dots / (dots * double(films.size())));
  const std::vector<std::int64_t> spread = longest.spread_frames(std::clamp(int(count), 8, 200));
  std::set<std::int64_t> frames(spread.begin(), spread.end());
  // A camera that dropped frames ends early.
  for (const CameraFilm& film : films) {
    if (film.clock().frames.last < longest.clock().frames.last && frames.size() < spread.size() + 8)
      frames.insert({film.clock().frames.last - 2, film.clock().frames.last - 6});
  }
  return frames;
}

}  // namespace

std::vector<int> count_doubts(std::span<CameraFilm> films) {
  constexpr std::size_t followed_dots = 16;
  constexpr double median_length_in_sigmas = 1.1774, least_jitter_px = 0.03;
  std::vector<GlimpsedPair> pairs = neighbouring_pairs(films);
  std::vector<std::vector<double>> jitters_px(films.size());
  for (const std::int64_t frame : frames_to_glimpse(films)) {
    std::vector<std::vector<MovingRay>> seeds, rays;
    for (CameraFilm& film : films) {
      const std::vector<MovingRay> followed = film.some_rays_at(frame, followed_dots);
      for (const MovingRay& ray : followed) {
        if (!std::isnan(ray.jitter_px)) jitters_px[seeds.size()].push_back(ray.jitter_px);
      }
      seeds.push_back(fastest_of(followed));
      rays.push_back(film.still_rays_at(frame));
    }
    for (GlimpsedPair& pair : pairs) pair.add(seeds[pair.first], rays[pair.second]);
  }
  for (std::size_t at = 0; at < films.size(); ++at) {
    const double jitter_px = quantile_of(jitters_px[at], 0.5) / median_length_in_sigmas;
    films[at].set_noise(jitters_px[at].empty() ? 1 : std::max(jitter_px, least_jitter_px));
  }
  std::vector<int> doubts(films.size());
  std::vector<MotionScore> scores(films.size());
  bool is_grave = false;
  for (const GlimpsedPair& pair : pairs) {
    const CameraFilm &one = films[pair.first], &other = films[pair.second];
    const double noise_px = std::max(one.noise_px(), other.noise_px());
    const bool never_meet = one.clock().frames.last < other.clock().frames.first ||
                            other.clock().frames.last < one.clock().frames.first;
    const MotionScore score = pair.motion_score(noise_px);
    scores[pair.first].add(score, 1), scores[pair.second].add(score, -1);
    const bool is_labelled = one.footage().is_labelled;
    const bool misses = pair.misses_for_a_while(noise_px, is_labelled, is_labelled ? 10 : 24);
    if (!never_meet && !misses && !score.stands_out()) continue;
    ++doubts[pair.first], ++doubts[pair.second];
    // A body may hide from one camera, for a moment, all the dots that another one follows.
    is_grave |= is_labelled || films.size() < 5 || never_meet || score.stands_out() ||
                pair.misses_for_a_while(noise_px, is_labelled, 120);
  }
  // A camera that is out of step misses in most of its four pairs.
  if (!is_grave && std::ranges::max(doubts) < 3) doubts.assign(films.size(), 0);
  // Two cameras have the same views in both their pairs.
  for (std::size_t at = 0; at < films.size() && films.size() > 2; ++at)
    doubts[at] += scores[at].stands_out();
  return doubts;
}

}  // namespace recto
