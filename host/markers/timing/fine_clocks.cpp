#include "host/markers/timing/fine_clocks.hpp"

#include <algorithm>

#include "host/geometry/statistics.hpp"
#include "host/markers/misfit/examined_rig.hpp"
#include "host/markers/timing/clock_adjustment.hpp"
#include "host/markers/timing/faint_drops.hpp"
#include "host/markers/timing/point_misses.hpp"

namespace recto {
namespace {

constexpr int offset_term = 0, drift_term = 1;
// In standard errors. Once one camera is out of step, the others are likely to be.
constexpr double proving_sigmas = 4.5, supporting_sigmas = 3;
// Triggered cameras differ by as much, in their exposure and their rolling shutter.
constexpr double least_proven_frames = 0.02, least_supported_frames = 0.01;

// A clock that is known no better has no drift and no drops.
constexpr double vaguest_frames = 2;

bool stands_out(double frames, double sigma, bool is_supported = false) {
  return std::abs(frames) > (is_supported
                                 ? std::max(supporting_sigmas * sigma, least_supported_frames)
                                 : std::max(proving_sigmas * sigma, least_proven_frames));
}

class ClockRefiner {
 public:
  ClockRefiner(std::span<CameraFilm> films, std::span<const int> joined, int root)
      : films_(films), joined_(joined), reference_(root), free_terms_(films.size()) {
    for (const int film : joined) free_terms_[film] = films[film].clock().period() != 1 ? 2 : 1;
    free_terms_[root] = 0;
    choose_pairs();
  }

  FineClocks run() {
    read();
    converge();
    mend_faint_drops();
    if (free_further_terms(2)) converge();
    choose_reference();
    settle_drifts();
    if (free_further_terms(clock_term_count)) converge();
    drop_unproven_offsets();
    drop_harmful_fractions();
    FineClocks found{reference_};
    for (const ClockTerms& sigmas : sigmas_) found.sigmas_frames.push_back(sigmas[offset_term]);
    std::vector<double> misses_px;
    for (const PairReadings& pair : pairs_) {
      if (!pair.readings.empty()) misses_px.push_back(pair.best_px);
    }
    found.miss_px = quantile_of(misses_px, 0.5);
    return found;
  }

 private:
  void choose_pairs() {
    constexpr double wanted_matches = 60'000, most_rays = 200'000;
    const int count = int(joined_.size());
    const std::span<const Camera> cameras = films_[0].footage().cameras;
    for (int first = 0; first < count; ++first) {
      // Each camera is the one that is not interpolated in half of its pairs.
      for (int apart = 1; apart <= std::min(3, count / 2); ++apart) {
        const int one = joined_[first], other = joined_[(first + apart) % count];
        if (2 * apart == count && first >= apart) continue;
        if (share_a_pose(cameras[films_[one].camera()], cameras[films_[other].camera()])) continue;
        pairs_.push_back({one, other});
      }
    }
    CameraFilm& root = films_[reference_];
    double dots = 1;
    for (const std::int64_t frame : root.spread_frames(8)) {
      dots = std::max(dots, double(root.still_rays_at(root.clock().tick_of(frame)).size()));
    }
    const double frames =
        std::min(wanted_matches / (std::min(dots, 24.0) * double(pairs_.size() + 1)),
                 most_rays / (3 * dots * count));
    for (CameraFilm& film : films_) {
      frames_.push_back(film.brisk_frames(std::size_t(std::clamp(frames, 24.0, 600.0))));
    }
  }

  bool has_only_an_offset(int film) const {
    return free_terms_[film] < 2 && films_[film].clock().terms[drift_term] == 0;
  }

  void read() {
    for (PairReadings& pair : pairs_) {
      const int first = pair.first, second = pair.second;
      pair = read_lags(films_[first], films_[second], frames_[first]);
      pair.first = first, pair.second = second;
    }
  }

  // Leaves the readings of the last clocks.
  void converge() {
    constexpr double longest_step_frames = 3, settled_frames = 0.002;
    for (int round = 0; round < 12; ++round) {
      const auto [changes, sigmas] = adjust_clocks(films_, pairs_, free_terms_);
      sigmas_ = sigmas;
      bool has_moved = false;
      for (const int film : joined_) {
        for (int term = 0; term < free_terms_[film]; ++term) {
          has_moved |= std::abs(changes[film][term]) >
                       std::max(settled_frames, (round == 0 ? 0.5 : 0.2) * sigmas[film][term]);
        }
      }
      if (!has_moved) return;
      for (const int film : joined_) {
        CameraClock clock = films_[film].clock();
        for (int term = 0; term < free_terms_[film]; ++term) {
          const double longest =
              std::min(longest_step_frames, clock.half_length() / 100 + (term == 0));
          clock.terms[term] += std::clamp(changes[film][term], -longest, longest);
        }
        films_[film].set_clock(clock);
      }
      read();
    }
  }

  void mend_faint_drops() {
    constexpr int most = 16;
    for (int found = 0; found < most; ++found) {
      const std::optional<FaintDrop> drop = find_faint_drop(films_, pairs_);
      if (!drop) return;
      const CameraClock given = films_[drop->film].clock();
      CameraClock mended = given;
      mended.drop(drop->frame, drop->count);
      films_[drop->film].set_clock(mended);
      read();
      if (!(std::abs(step_left_by(*drop, pairs_)) < drop->step_frames / 2)) {
        films_[drop->film].set_clock(given);
        return read();
      }
      converge();
    }
  }

  // Where the readings prove one of them.
  bool free_further_terms(int count) {
    std::vector<int> trial(films_.size());
    for (const int film : joined_) trial[film] = film == reference_ ? 0 : count;
    const ClockCorrections found = adjust_clocks(films_, pairs_, trial);
    const std::vector<ClockTerms>&changes = found.changes, &sigmas = found.sigmas;
    // Another rate would have shown in single frames. So steep a drift only follows uneven ones.
    constexpr double steepest_drift = 0.02;
    const auto is_proven = [&](int film, bool is_supported) {
      if (std::abs(changes[film][drift_term]) > steepest_drift * films_[film].clock().half_length())
        return false;
      for (int term = count == 2 ? drift_term : 2; term < trial[film]; ++term) {
        const double margin = term == drift_term ? 1 : 1.5;
        if (stands_out(changes[film][term] / margin, sigmas[film][term], is_supported)) return true;
      }
      return false;
    };
    if (std::ranges::none_of(joined_, [&](int film) { return is_proven(film, false); }))
      return false;
    for (const int film : joined_) {
      if (is_proven(film, count == 2)) free_terms_[film] = count;
    }
    return true;
  }

  // Of the commonest rate, the camera with which most others are in step, and of those the first.
  void choose_reference() {
    std::vector<double> weights(films_.size());
    for (const PairReadings& pair : pairs_) {
      double weight = 0;
      for (const LagReading& reading : pair.readings) weight += reading.weight;
      weight /= 1 + weight * pair.doubt_frames * pair.doubt_frames;
      weights[pair.first] += weight, weights[pair.second] += weight;
    }
    const auto company_of = [&](int film) {
      std::pair<int, int> company;
      // No offset could be proven against a camera whose own time is vague.
      if (100 * weights[film] < std::ranges::max(weights)) return company;
      const CameraClock& own = films_[film].clock();
      for (const int other : joined_) {
        const CameraClock& clock = films_[other].clock();
        const double drift = (clock.period() - own.period()) * own.half_length();
        const auto sigma_of = [&](int term) {
          return std::min(std::hypot(sigmas_[film][term], sigmas_[other][term]), 0.15);
        };
        if (stands_out(drift, sigma_of(drift_term))) {
          company.first += std::abs(clock.period() / own.period() - 1) < 5e-4;
          continue;
        }
        const double apart = clock.time_of(own.middle()) - own.time_of(own.middle());
        ++company.first, company.second += !stands_out(apart, sigma_of(offset_term), true);
      }
      return company;
    };
    const int chosen = std::ranges::max(joined_, {}, company_of);
    if (chosen == reference_) return;
    const CameraClock base = films_[chosen].clock();
    for (const int film : joined_) {
      CameraClock clock = films_[film].clock();
      const double middle = clock.middle();
      clock.set_line(middle, base.tick_at(clock.time_of(middle)), clock.period() / base.period());
      if (film == chosen) clock.terms = {};
      films_[film].set_clock(clock);

      free_terms_[film] = film == chosen ? 0 : clock.terms[drift_term] != 0 ? 2 : 1;
    }
    reference_ = chosen;
    read();
    converge();
  }

  // A ratio of common rates is taken to be exact, if it fits as well as any.
  void settle_drifts() {
    bool has_dropped = false;
    for (const int film : joined_) {
      CameraClock clock = films_[film].clock();
      const bool is_proven = sigmas_[film][offset_term] < vaguest_frames &&
                             stands_out(clock.terms[drift_term], sigmas_[film][drift_term], true);
      if (free_terms_[film] != 2) continue;
      const auto drift_of = [&](double period) { return (period - 1) * clock.half_length(); };
      const auto misfit_of = [&](double period) {
        return std::abs(drift_of(period) - clock.terms[drift_term]);
      };
      const double usual = std::ranges::min(usual_rates(), {}, misfit_of);
      if (is_proven && misfit_of(usual) > 2 * sigmas_[film][drift_term]) continue;
      clock.terms[drift_term] = is_proven ? drift_of(usual) : 0;
      free_terms_[film] = 1, has_dropped = true;
      films_[film].set_clock(clock);
    }
    if (!has_dropped) return;
    read();
    converge();
  }

  void drop_unproven_offsets() {
    const auto offset_of = [&](int film) { return films_[film].clock().terms[offset_term]; };
    const bool is_supported = std::ranges::any_of(joined_, [&](int film) {
      const double fraction = offset_of(film) - std::round(offset_of(film));
      return !has_only_an_offset(film) || stands_out(fraction, sigmas_[film][offset_term]);
    });
    bool has_dropped = false;
    for (const int film : joined_) {
      if (free_terms_[film] == 0 || !has_only_an_offset(film)) continue;
      CameraClock clock = films_[film].clock();
      double& offset = clock.terms[offset_term];
      const double sigma = sigmas_[film][offset_term];
      const bool is_proven = stands_out(offset, sigma, is_supported && std::abs(offset) < 1);
      // A whole lag needs no resampling, so it is preferred where it fits as well.
      const double fraction = std::abs(offset - std::round(offset));
      if (is_proven && fraction > std::max(2 * sigma, least_supported_frames)) continue;
      if (sigma > vaguest_frames) clock.shifts.clear();
      offset = is_proven ? std::round(offset) + 0.0 : 0;
      free_terms_[film] = 0, has_dropped = true;
      films_[film].set_clock(clock);
    }
    if (!has_dropped || std::ranges::max(free_terms_) == 0) return;
    const std::vector<ClockTerms> earlier = sigmas_;
    read();
    converge();
    for (const int film : joined_) {
      if (free_terms_[film] == 0) sigmas_[film] = earlier[film];
    }
  }

  // A calibration that was made from the same unsynchronised frames has taken their lags in, and
  // then fits them better as they are.
  void drop_harmful_fractions() {
    constexpr double least_harm = 0.03, longest_slip_frames = 5;
    std::vector<CameraClock> exact;
    for (const CameraFilm& film : films_) exact.push_back(film.clock());
    std::vector<int> doubted;
    std::ranges::copy_if(joined_, std::back_inserter(doubted), [&](int film) {
      const ClockTerms& terms = exact[film].terms;
      return terms != ClockTerms{} && std::abs(terms[drift_term]) < longest_slip_frames;
    });
    if (doubted.empty()) return;
    const std::vector<std::int64_t> times = films_[reference_].brisk_frames(60);
    const double resampled = log_miss_of_points(films_, times);
    for (const int film : doubted) {
      const auto miss_with = [&](double offset) {
        films_[film].set_clock({exact[film].frames, exact[film].shifts, {offset + 0.0}});
        return log_miss_of_points(films_, times);
      };
      // Along the epipolar lines, another whole frame nearby may be far better than the nearest.
      const double fine = exact[film].terms[offset_term];
      const double none = std::abs(fine) < 2 ? 0 : std::round(fine);
      miss_with(std::ranges::min({none, std::floor(fine), std::ceil(fine)}, {}, miss_with));
    }
    if (resampled > log_miss_of_points(films_, times) + least_harm) return;
    for (const int film : doubted) films_[film].set_clock(exact[film]);
  }

  std::span<CameraFilm> films_;
  std::span<const int> joined_;
  int reference_;
  std::vector<int> free_terms_;

  std::vector<std::vector<std::int64_t>> frames_;  // In which each film is read.
  std::vector<PairReadings> pairs_;
  std::vector<ClockTerms> sigmas_;
};

}  // namespace

FineClocks refine_clocks(std::span<CameraFilm> films, std::span<const int> joined, int root) {
  return ClockRefiner(films, joined, root).run();
}

}  // namespace recto
