#include "host/markers/timing/synchronise.hpp"

#include <algorithm>
#include <numeric>
#include <utility>

#include "host/markers/misfit/examined_rig.hpp"
#include "host/markers/timing/coarse_clock.hpp"
#include "host/markers/timing/fine_clocks.hpp"
#include "host/markers/timing/first_look.hpp"
#include "host/markers/timing/lag_readings.hpp"

namespace recto {
namespace {

// Gives cameras their coarse clocks one by one, each against those that have one.
class ClockChain {
 public:
  ClockChain(std::span<CameraFilm> films, std::span<const int> order, int root)
      : films_(films), joined_{root} {
    for (CameraFilm& film : films) film.set_clock({film.clock().frames});
    std::vector<std::vector<CameraFilm*>> tried(films.size());
    // A camera may share its markers only with one that is joined later.
    for (int pass = 0; pass < 2; ++pass) {
      for (const int film : order) {
        if (std::ranges::count(joined_, film) > 0) continue;
        const std::vector<CameraFilm*> witnesses = witnesses_of(film);
        if (witnesses.empty() || witnesses == std::exchange(tried[film], witnesses)) continue;
        join(film, witnesses);
      }
    }
    for (const int film : joined_) {
      if (!films[film].clock().shifts.empty()) settle_drops({films[film], witnesses_of(film)});
    }
  }

  // The root is first.
  const std::vector<int>& joined() const { return joined_; }

 private:
  // The nearest cameras see most of the same markers.
  std::vector<CameraFilm*> witnesses_of(int film) const {
    constexpr std::size_t most_witnesses = 3;
    const auto camera_of = [&](const CameraFilm* other) -> const Camera& {
      return other->footage().cameras[other->camera()];
    };
    const Camera& own = camera_of(&films_[film]);
    std::vector<CameraFilm*> witnesses;
    for (const int other : joined_) {
      if (!share_a_pose(own, camera_of(&films_[other]))) witnesses.push_back(&films_[other]);
    }
    std::ranges::stable_sort(witnesses, {}, [&](const CameraFilm* other) {
      return std::fmin((centre_of(camera_of(other)) - centre_of(own)).norm(), HUGE_VAL);
    });
    witnesses.resize(std::min(witnesses.size(), most_witnesses));
    return witnesses;
  }

  void join(int film, const std::vector<CameraFilm*>& witnesses) {
    std::optional<CameraClock> clock = find_coarse_clock({films_[film], witnesses});
    if (!clock) return;
    if (!beats_any_bias(films_[film], *clock, witnesses)) clock = {clock->frames};
    if (joined_.size() == 1) blame_the_root(*clock);
    films_[film].set_clock(*clock);
    joined_.push_back(film);
  }

  // Where all markers move one way, a lag can stand in for a steady bias or a wrong calibration.
  static bool beats_any_bias(CameraFilm& film, const CameraClock& clock,
                             std::span<CameraFilm* const> witnesses) {
    constexpr double least_ratio = 1.2;
    const double farthest = std::abs(clock.terms[0]) + std::abs(clock.terms[1]);
    if (!film.footage().is_labelled || (farthest < 0.75 && clock.shifts.empty())) return true;
    // Few frames may come before or after a drop, and only those can show it.
    std::vector<std::int64_t> frames = film.spread_frames(120);
    const auto stays = [&](std::int64_t frame) {
      return std::abs(clock.time_of_frame(frame) - double(frame)) < 0.5;
    };
    std::erase_if(frames, stays);
    const auto misses_px = [&](const CameraClock& tried, double PairReadings::*which) {
      film.set_clock(tried);
      std::vector<double> found;
      for (CameraFilm* witness : witnesses)
        found.push_back(read_lags(film, *witness, frames).*which);
      return found;
    };
    const std::vector<double> after = misses_px(clock, &PairReadings::best_px);
    const std::vector<double> before = misses_px({clock.frames}, &PairReadings::present_px);
    // A drop is a sudden change, which no steady bias is.
    if (!clock.shifts.empty() && after[0] < 2 * film.noise_px()) return true;
    double gain = 0, count = 0;
    for (std::size_t at = 0; at < after.size(); ++at) {
      if (std::isfinite(before[at] + after[at])) gain += std::log(before[at] / after[at]), ++count;
    }
if (getenv("DBG")) {fprintf(stderr,"bias gain %.2f / %.0f\n",gain,count);} // DBG
    return gain >= count * std::log(least_ratio);
  }

  // Cameras drop frames far more often than they repeat them.
  void blame_the_root(CameraClock& clock) const {
    CameraFilm& root = films_[joined_[0]];
    CameraClock mended = root.clock();
    const CameraClock found = clock;
    for (std::size_t at = 0; at < found.shifts.size(); ++at) {
      const std::int64_t repeated = -found.dropped_at(at), frame = found.shifts[at].frame;
      const double ticks = double(repeated) * found.period();
      if (repeated < 0 || std::abs(ticks - std::round(ticks)) > 0.1) continue;
      mended.drop(std::llround(found.time_of_frame(frame - 1) + 1 - ticks / 2),
                  std::llround(ticks));
      clock.drop(frame, repeated);
    }
    root.set_clock(mended);
  }

  std::span<CameraFilm> films_;
  std::vector<int> joined_;
};

// The first camera may be the one that fits no other, so up to three are tried as the root.
std::vector<int> join_most(std::span<CameraFilm> films, std::span<const int> doubts) {
  constexpr int most_roots = 3;
  std::vector<int> order(films.size()), best, reached;
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, {}, [&](int film) { return doubts[film]; });
  std::vector<CameraClock> clocks;
  for (int roots = 0; const int root : order) {
    if (std::ranges::count(reached, root) > 0) continue;
    const std::vector<int> joined = ClockChain(films, order, root).joined();
    reached.insert(reached.end(), joined.begin(), joined.end());
    if (joined.size() > best.size()) {
      best = joined, clocks.clear();
      for (const CameraFilm& film : films) clocks.push_back(film.clock());
    }
    if (++roots == most_roots || reached.size() + best.size() >= films.size()) break;
  }
  for (std::size_t film = 0; film < films.size(); ++film) films[film].set_clock(clocks[film]);
  return best;
}

}  // namespace

std::optional<Timing> synchronise(const Footage& footage) {
  const Rig rig = make_rig(footage.cameras);
  Timing timing;
  std::vector<CameraFilm> films;
  for (int camera = 0; camera < std::ssize(footage.cameras); ++camera) {
    timing.cameras.push_back({{footage.spans[camera]}});
    if (footage.spans[camera].count() >= 2 * path_length) films.emplace_back(footage, rig, camera);
  }
  if (films.size() < 2) return std::nullopt;
  const std::vector<int> doubts = count_doubts(films);
if (getenv("DBG")) {for(size_t f=0;f<films.size();++f) fprintf(stderr,"doubts %d noise %.2f; ",doubts[f],films[f].noise_px()); fprintf(stderr,"\n");} // DBG
  if (std::ranges::max(doubts) == 0) return std::nullopt;

  std::vector<int> joined = join_most(films, doubts);
  const int root = joined[0];
  // A cropped video meets no other, but its labelled views still show a short lag.
  if (footage.is_labelled) {
    joined.resize(films.size());
    std::iota(joined.begin(), joined.end(), 0);
  }
  if (joined.size() < 2) return std::nullopt;
  std::ranges::sort(joined);
  const FineClocks fine = refine_clocks(films, joined, root);
  if (std::ranges::all_of(films, &CameraClock::changes_nothing, &CameraFilm::clock))
    return std::nullopt;
  timing.reference = films[fine.reference].camera(), timing.miss_px = fine.miss_px;
  for (std::size_t at = 0; at < films.size(); ++at) {
    timing.cameras[films[at].camera()] = {films[at].clock(), fine.sigmas_frames[at],
                                          films[at].noise_px()};
  }
  return timing;
}

}  // namespace recto
