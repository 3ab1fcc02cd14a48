#include "host/calibration/epipolar.hpp"

#include <algorithm>
#include <cmath>
#include <random>

#include "host/base/stop.hpp"
#include "host/calibration/settling.hpp"
#include "host/geometry/consensus.hpp"
#include "host/geometry/homography.hpp"
#include "host/geometry/two_views.hpp"

namespace recto::calibration {
namespace {

constexpr int frames_in_sample = 150;
constexpr int most_trials = 6000;
// Of the dots' spread. It is wide, since the lenses may still lack their distortion.
constexpr double epipolar_gate = 0.02;

// Two markers as both cameras saw them.
struct Segment {
  std::array<Dot, 4> dots;  // Both markers in the first camera, then in the second.
  std::array<Eigen::Vector3d, 4> rays;

  RayPair end(int index) const { return {rays[index], rays[2 + index]}; }
};

Segment segment_of(const std::array<Dot, 4>& dots, std::span<const Camera> cameras) {
  const auto ray = [&](int index) {
    return ray_of(cameras[dots[index].camera].lens, dots[index].px);
  };
  return {dots, {ray(0), ray(1), ray(2), ray(3)}};
}

// The ways in which the two views of one frame could belong together, the likeliest first.
struct Pairings {
  int frame = 0;  // Below 0 for two background points.
  std::vector<Segment> segments;
};

// Between the outermost markers that both readings have.
std::optional<Segment> common_segment(const Target& wand, const std::vector<Dot>& first,
                                      const std::vector<Dot>& second,
                                      std::span<const Camera> cameras) {
  std::vector<std::array<Dot, 2>> common;
  for (const Dot& dot : first) {
    const auto other = std::ranges::find(second, dot.marker, &Dot::marker);
    if (other != second.end()) common.push_back({dot, *other});
  }
  if (common.size() < 2) return std::nullopt;
  const auto [low, high] = std::ranges::minmax(
      common, {}, [&](const std::array<Dot, 2>& dots) { return wand.markers[dots[0].marker].x(); });
  return segment_of({low[0], high[0], low[1], high[1]}, cameras);
}

Pairings pairings_of(const Recording& recording, int frame, std::span<const Camera> cameras,
                     std::array<int, 2> pair) {
  const auto& firsts = recording.frames[frame].view_of(pair[0])->readings;
  const auto& seconds = recording.frames[frame].view_of(pair[1])->readings;
  Pairings pairings{frame};
  for (std::size_t ranks = 0; ranks < 4; ++ranks) {
    for (std::size_t rank = 0; rank <= ranks; ++rank) {
      if (rank >= firsts.size() || ranks - rank >= seconds.size()) continue;
      const auto segment =
          common_segment(recording.target, firsts[rank], seconds[ranks - rank], cameras);
      if (segment) pairings.segments.push_back(*segment);
    }
  }
  return pairings;
}

// Background points in twos, each of which stands in for a wand.
void add_background(const Recording& recording, std::span<const Camera> cameras,
                    std::array<int, 2> pair, std::vector<Pairings>& all) {
  std::vector<std::array<Dot, 2>> points;
  for (const SeenPoint& point : recording.background) {
    const auto first = std::ranges::find(point.dots, pair[0], &Dot::camera);
    const auto second = std::ranges::find(point.dots, pair[1], &Dot::camera);
    if (first != point.dots.end() && second != point.dots.end())
      points.push_back({*first, *second});
  }
  const std::size_t half = points.size() / 2;
  for (std::size_t index = 0; index < half; index += 1 + half / ample_shared_frames) {
    const auto &one = points[index], &other = points[half + index];
    all.push_back({-1, {segment_of({one[0], other[0], one[1], other[1]}, cameras)}});
  }
}

// Hartley's normalisation of one camera's rays, by medians. Returns what it multiplied them by.
Eigen::Matrix3d normalise_side(std::vector<Pairings>& all, int side) {
  const auto median_of = [&](auto value) {
    std::vector<double> values;
    values.reserve(all.size());
    for (const Pairings& pairings : all)
      values.push_back(value(pairings.segments[0].rays[2 * side]));
    return lower_median(values);
  };
  const Eigen::Vector3d middle(median_of([](const Eigen::Vector3d& ray) { return ray.x(); }),
                               median_of([](const Eigen::Vector3d& ray) { return ray.y(); }), 1);
  const double spread =
      1e-9 + median_of([&](const Eigen::Vector3d& ray) { return (ray - middle).norm(); });
  Eigen::Matrix3d unit_from_ray{
      {1 / spread, 0, -middle.x() / spread}, {0, 1 / spread, -middle.y() / spread}, {0, 0, 1}};
  for (Pairings& pairings : all) {
    for (Segment& segment : pairings.segments) {
      for (int end = 0; end < 2; ++end) segment.rays[2 * side + end].applyOnTheLeft(unit_from_ray);
    }
  }
  return unit_from_ray;
}

Eigen::Matrix3d eight_point(std::span<const Segment* const> segments) {
  std::vector<RayPair> pairs;
  for (const Segment* segment : segments)
    pairs.insert(pairs.end(), {segment->end(0), segment->end(1)});
  return recto::eight_point(pairs);
}

double epipolar_residual(const Eigen::Matrix3d& fundamental, const Segment& segment) {
  return epipolar_square(fundamental, segment.end(0)) +
         epipolar_square(fundamental, segment.end(1));
}

struct Agreement {
  Eigen::Matrix3d fundamental;
  std::vector<const Segment*> segments;
  std::vector<int> frames;
  double support = 0;
};

Agreement agreement_with(const Eigen::Matrix3d& fundamental, std::span<const Pairings> all) {
  constexpr double limit = 2 * epipolar_gate * epipolar_gate;
  Agreement agreement{fundamental};
  for (const Pairings& pairings : all) {
    const Segment* best = nullptr;
    double least_residual = limit;
    for (const Segment& segment : pairings.segments) {
      const double residual = epipolar_residual(fundamental, segment);
      if (residual < least_residual) best = &segment, least_residual = residual;
    }
    if (!best) continue;
    agreement.segments.push_back(best);
    agreement.frames.push_back(pairings.frame);
    agreement.support += 1 - least_residual / limit;
  }
  return agreement;
}

// Refits to all who agree for as long as that wins more.
Agreement grown(Agreement agreement, std::span<const Pairings> all) {
  while (agreement.segments.size() > 4) {
    Agreement next = agreement_with(eight_point(agreement.segments), all);
    if (next.support < agreement.support + 0.01) break;
    agreement = std::move(next);
  }
  return agreement;
}

Agreement best_agreement(std::span<const Pairings> all) {
  std::mt19937 coin;
  int trial = 0;
  double best_sample = 0;
  const auto solve = [&](const std::vector<int>& frames) {
    // Some trials trust the likeliest readings, and the others toss a coin for the ends.
    const std::size_t readings = trial++ % 3 == 0 ? 1 : 2;
    std::array<const Segment*, 4> sample{};
    for (int i = 0; i < 4; ++i) {
      const std::vector<Segment>& segments = all[frames[i]].segments;
      sample[i] = &segments[coin() % std::min(segments.size(), readings)];
    }
    Agreement found = agreement_with(eight_point(sample), all);
    if (found.support <= 0.8 * best_sample) return std::vector<Agreement>();
    best_sample = std::max(best_sample, found.support);
    return std::vector{grown(std::move(found), all)};
  };
  const auto trials_needed = [&](double cost) { return 10 / std::pow(0.5 * cost / all.size(), 4); };
  const auto best = consensus<Agreement>({int(all.size()), 4, most_trials, 1, trials_needed}, solve,
                                         [](const Agreement& found) { return -found.support; });
  return best.empty() ? Agreement() : best[0].model;
}

// Far residuals are left out, since on a plane any wrong dot can be made to agree.
double parallax_of(std::span<const Segment* const> segments) {
  std::vector<PlaneMatch> all;
  for (const Segment* segment : segments) {
    for (int end = 0; end < 2; ++end) {
      all.push_back({segment->rays[end].head<2>(), segment->rays[2 + end].head<2>()});
    }
  }
  std::vector<PlaneMatch> kept = all;
  double parallax = 0;
  for (int round = 0; round < 3; ++round) {
    const Eigen::Matrix3d homography = linear_homography(kept);
    std::vector<double> residuals;
    for (const PlaneMatch& match : all) {
      const Eigen::Vector3d to = homography.leftCols<2>() * match.on_plane + homography.col(2);
      const double residual = (to.head<2>() / to.z() - match.in_photo).norm();
      residuals.push_back(std::isfinite(residual) ? residual : 0);
    }
    parallax = lower_median(residuals);
    kept.clear();
    for (std::size_t i = 0; i < all.size(); ++i) {
      if (residuals[i] <= 2 * parallax) kept.push_back(all[i]);
    }
  }
  return parallax;
}

}  // namespace

std::optional<EpipolarFit> fit_epipolar(const Recording& recording, std::span<const Camera> cameras,
                                        std::array<int, 2> pair) {
  throw_if_stopped();
  std::vector<Camera> only_pair(cameras.size(), Camera{.has_pose = false});
  for (const int camera : pair) only_pair[camera].has_pose = true;
  EpipolarFit fit{.cameras = pair};
  std::vector<Pairings> all;
  for (const int frame : sample_frames(recording, only_pair, frames_in_sample)) {
    Pairings pairings = pairings_of(recording, frame, cameras, pair);
    if (pairings.segments.empty()) continue;
    all.push_back(std::move(pairings));
    fit.frames.push_back(frame);
  }
  if (all.size() < ample_shared_frames) add_background(recording, cameras, pair, all);
  if (all.size() < least_shared_frames) return std::nullopt;

  const Eigen::Matrix3d first_unit = normalise_side(all, 0), second_unit = normalise_side(all, 1);
  const Agreement best = best_agreement(all);
  if (best.segments.size() < least_agreeing_frames(fit.frames.size())) return std::nullopt;
  fit.fundamental = second_unit.transpose() * best.fundamental * first_unit;
  fit.parallax = parallax_of(best.segments);
  for (std::size_t i = 0; i < best.segments.size(); ++i) {
    const std::array<Dot, 4>& dots = best.segments[i]->dots;
    if (best.frames[i] >= 0) {
      fit.agreeing.push_back({best.frames[i], Pose::Identity(), {dots.begin(), dots.end()}});
      continue;
    }
    for (const int end : {0, 1}) fit.agreeing_points.push_back({dots[end], dots[2 + end]});
  }
  if (fit.agreeing.size() < least_shared_wands) return std::nullopt;
  return fit;
}

}  // namespace recto::calibration
