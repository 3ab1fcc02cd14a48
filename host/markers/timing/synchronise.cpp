#include "host/markers/timing/synchronise.hpp"

#include <algorithm>
#include <numeric>
#include <utility>

#include "host/markers/misfit/examined_rig.hpp"
#include "host/markers/timing/coarse_clock.hpp"
#include "host/markers/timing/dropped_frames.hpp"
#include "host/markers/timing/fine_clocks.hpp"
#include "host/markers/timing/first_look.hpp"
#include "host/markers/timing/lag_readings.hpp"

namespace recto {
namespace {

// The nearest cameras see most of the same markers.
std::vector<CameraFilm*> witnesses_of(std::span<CameraFilm> films, int film,
                                      std::span<const int> joined) {
  constexpr std::size_t most_witnesses = 3;
  const auto camera_of = [&](const CameraFilm* other) -> const Camera& {
    return other->footage().cameras[other->camera()];
  };
  const Camera& own = camera_of(&films[film]);
  std::vector<CameraFilm*> witnesses;
  for (const int other : joined) {
    if (!share_a_pose(own, camera_of(&films[other]))) witnesses.push_back(&films[other]);
  }
  std::ranges::stable_sort(witnesses, {}, [&](const CameraFilm* other) {
    return std::fmin((centre_of(camera_of(other)) - centre_of(own)).norm(), HUGE_VAL);
  });
  witnesses.resize(std::min(witnesses.size(), most_witnesses));
  return witnesses;
}

// The logarithm of how many times better one clock fits than another, once each marker's bias and
// any small error of the calibration are taken out. NaN where that cannot be told.
double gain_beyond_bias(CameraFilm& film, const CameraClock& clock, const CameraClock& other,
                        std::span<CameraFilm* const> witnesses) {
  std::vector<std::int64_t> frames = film.spread_frames(120);
  std::erase_if(frames, [&](std::int64_t frame) {
    return std::abs(clock.time_of_frame(frame) - other.time_of_frame(frame)) < 0.5;
  });
  double gain = 0, count = 0;
  for (CameraFilm* witness : witnesses) {
    film.set_clock(other);
    const double before_px = read_lags(film, *witness, frames).present_px;
    film.set_clock(clock);
    const double after_px = read_lags(film, *witness, frames).best_px;
    if (std::isfinite(before_px + after_px)) gain += std::log(before_px / after_px), ++count;
  }
  return count > 0 ? gain / count : NAN;
}

// Single frames are judged with their bias. So where all markers move one way a lag can stand in
// for that, and the large bias of keypoints can hide another rate.
CameraClock allowing_for_bias(CameraFilm& film, CameraClock clock,
                              std::span<CameraFilm* const> witnesses) {
  const CameraClock given{clock.frames};
  const bool is_slight =
      clock.shifts.empty() && std::abs(clock.terms[0]) + std::abs(clock.terms[1]) < 0.75;
  // A drop was confirmed as a sudden change, which no steady bias is.
  const double least_ratio = clock.shifts.empty() ? 1.2 : 1;
  if (!is_slight && gain_beyond_bias(film, clock, given, witnesses) < std::log(least_ratio))
    clock = given;
  if (!clock.shifts.empty()) return clock;
  const CameraClock& other = witnesses[0]->clock();
  const double start = other.time_of_frame(other.frames.first);
  const double period =
      (other.time_of_frame(other.frames.last) - start + 1) / double(clock.frames.count());
  if (clock.period() != 1 || std::abs(period - 1) < 0.05 || period < 0.2 || period > 5)
    return clock;
  CameraClock stretched = given;
  stretched.set_line(double(clock.frames.first), start, period);
  return gain_beyond_bias(film, stretched, clock, witnesses) > std::log(1.6) ? stretched : clock;
}

// Cameras drop frames far more often than they repeat them.
void blame_the_root(CameraFilm& root, CameraClock& clock) {
  CameraClock mended = root.clock();
  const CameraClock found = clock;
  for (std::size_t at = 0; at < found.shifts.size(); ++at) {
    const std::int64_t repeated = -found.dropped_at(at), frame = found.shifts[at].frame;
    const double ticks = double(repeated) * found.period();
    if (repeated < 0 || std::abs(ticks - std::round(ticks)) > 0.1) continue;
    mended.drop(std::llround(found.time_of_frame(frame - 1) + 1 - ticks / 2), std::llround(ticks));
    clock.drop(frame, repeated);
  }
  root.set_clock(mended);
}

void join(std::span<CameraFilm> films, int film, const std::vector<CameraFilm*>& witnesses,
          CameraClock clock, std::vector<int>& joined) {
  if (films[film].footage().is_labelled) clock = allowing_for_bias(films[film], clock, witnesses);

  if (joined.size() == 1) blame_the_root(films[joined[0]], clock);
  films[film].set_clock(clock);
  joined.push_back(film);
  if (joined.size() > 2 || films[joined[0]].clock().shifts.empty()) return;
  settle_drops({films[joined[0]], {&films[film]}});
}

// Between the nearest frames under their present clocks.
FreeGeometry geometry_between(const CameraFilm& one, const CameraFilm& other, const Rig& rig) {
  const Footage& footage = one.footage();
  Footage aligned{.cameras = footage.cameras,
                  .anchors = one.spread_frames(80),
                  .is_labelled = footage.is_labelled};
  aligned.layouts.resize(footage.cameras.size());
  aligned.dots_at = [&](int camera, std::int64_t time) {
    const CameraClock& clock = (camera == one.camera() ? one : other).clock();
    const auto frame = clock.frame_of(std::llround(clock.tick_at(double(time))));
    return frame ? footage.dots_at(camera, *frame) : std::vector<MarkedDot>();
  };
  const CameraViews first(aligned, rig, one.camera(), {one.camera()});
  const CameraViews second(aligned, rig, other.camera(), {other.camera()});
  return fit_free_geometry({first, second}, 0, aligned.anchors.size());
}

// A lag brings some dots of a shifted image onto their lines, but not as well as that shift does.
bool finds_partners(CameraFilm& film, const CameraClock& clock,
                    std::span<CameraFilm* const> witnesses, const Rig& rig) {
  constexpr double typical_miss_in_sigmas = 0.45;
  if (film.footage().is_labelled) return true;
  return std::ranges::any_of(witnesses, [&](CameraFilm* witness) {
    film.set_clock(clock);
    const PairReadings pair = read_lags(film, *witness, film.brisk_frames(60));
    film.set_clock({clock.frames});
    if (!pair.has_true_partners) return false;
    if (pair.best_px < 1.5 * std::max(film.noise_px(), witness->noise_px())) return true;
    const FreeGeometry geometry = geometry_between(film, *witness, rig);
    return !(geometry.gain > 2 && geometry.least_px() < typical_miss_in_sigmas * pair.best_px);
  });
}

// No lag need be sought for views that fit another geometry to their noise, and miss this one by
// far.
bool is_plainly_misplaced(const CameraFilm& film, const CameraFilm& witness, const Rig& rig) {
  if (!film.footage().is_labelled) return false;
  const FreeGeometry geometry = geometry_between(film, witness, rig);
  return geometry.given_px > film.plausible_px() &&
         geometry.free_px < std::max(film.noise_px(), 0.3);
}

// Gives cameras their coarse clocks one by one, each against those that have one. The root is
// first.
std::vector<int> join_to_root(std::span<CameraFilm> films, const Rig& rig,
                              std::span<const int> order, int root) {
  for (CameraFilm& film : films) film.set_clock({film.clock().frames});
  std::vector<int> joined{root};
  std::vector<std::vector<CameraFilm*>> tried(films.size());
  // A camera may share its markers only with one that is joined later.
  for (int pass = 0; pass < 2; ++pass) {
    for (const int film : order) {
      if (std::ranges::count(joined, film) > 0) continue;
      const std::vector<CameraFilm*> witnesses = witnesses_of(films, film, joined);
      const std::vector<CameraFilm*> earlier = std::exchange(tried[film], witnesses);
      if (witnesses.empty() || witnesses == earlier ||
          is_plainly_misplaced(films[film], *witnesses[0], rig))
        continue;
      const ClockReach reach = earlier.size() < 2 ? ClockReach::far : ClockReach::near;
      const auto clock = find_coarse_clock({films[film], witnesses}, reach);
      if (clock && finds_partners(films[film], *clock, witnesses, rig))
        join(films, film, witnesses, *clock, joined);
    }
  }
  return joined;
}

// A cropped, turned or moved camera meets the others only under a geometry that is fitted to its
// views. Once it is in step, its fault can be named as surely as in any other take.
void join_misfits(std::span<CameraFilm> films, const Rig& rig, std::vector<int>& joined) {
  const double least_gain = films[0].footage().is_labelled ? 2 : 5;
  for (int film = 0; film < std::ssize(films); ++film) {
    if (std::ranges::count(joined, film) > 0) continue;
    std::vector<CameraFilm*> witnesses = witnesses_of(films, film, joined);
    std::erase_if(witnesses, [&](CameraFilm* witness) {
      const FreeGeometry geometry = geometry_between(films[film], *witness, rig);
      if (!(geometry.gain > least_gain && geometry.free_px < 2 * geometry.least_px())) return true;
      films[film].set_fundamental_to(*witness, geometry.fundamental);
      return false;
    });
    if (witnesses.empty()) continue;
    const auto clock = find_coarse_clock({films[film], witnesses}, ClockReach::near);
    if (clock) join(films, film, witnesses, *clock, joined);
  }
}

// The first camera may be the one that fits no other, so up to three are tried as the root.
std::vector<int> join_most(std::span<CameraFilm> films, const Rig& rig,
                           std::span<const int> doubts) {
  constexpr int most_roots = 3;
  std::vector<int> order(films.size()), best, reached;
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, {}, [&](int film) { return doubts[film]; });
  std::vector<CameraClock> clocks;
  for (int roots = 0; const int root : order) {
    if (std::ranges::count(reached, root) > 0) continue;
    const std::vector<int> joined = join_to_root(films, rig, order, root);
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
  if (std::ranges::max(doubts) == 0) return std::nullopt;

  std::vector<int> joined = join_most(films, rig, doubts);
  const int root = joined[0];
  join_misfits(films, rig, joined);
  if (joined.size() < 2) return std::nullopt;
  std::ranges::sort(joined);
  const FineClocks fine = refine_clocks(films, joined, root);
  for (const int film : joined) {
    if (films[film].clock().shifts.empty()) continue;
    settle_drops({films[film], witnesses_of(films, film, joined)});
  }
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
