#include "host/markers/pixel_noise.hpp"

#include <algorithm>
#include <cmath>
#include <iterator>
#include <optional>

namespace recto {
namespace {

constexpr double median_chi_squared_1 = 0.4549, median_chi_squared_2 = 1.3863;
constexpr double lower_quartile_of_half_normal = 0.3186;
constexpr std::size_t fewest_cross_checks = 8;

double weighted_cost(const Sightings& sightings, const Triangulation& fit, std::size_t point) {
  double cost = 0;
  for (std::size_t view = sightings.starts[point]; view < sightings.starts[point + 1]; ++view) {
    if (fit.views[view].status != ViewStatus::used) continue;
    cost += sightings.views[view].weight * fit.views[view].squared_residual_px;
  }
  return cost;
}

// Gaussian noise passes 5 sigma once in 270,000 views. But residuals of a few pixels are mostly the
// calibration's, which has heavy tails, and dropping such views makes points worse.
double gate_for(double sigma_px, double redundancy) {
  constexpr double fewest_sigmas = 5, most_sigmas = 8, wrong_detection_px = 12;
  const double gate_px =
      std::clamp(wrong_detection_px, fewest_sigmas * sigma_px, most_sigmas * sigma_px);
  // Where the noise is known from few points, the gate widens as the F distribution does.
  const double tail = fewest_sigmas * fewest_sigmas / std::max(redundancy / 2, 1.0);
  const double widening = std::min(std::sqrt(std::expm1(tail) / tail), 2.5);
  return std::max(widening * gate_px, least_gate_px);
}

struct PointCost {
  double cost = 0, redundancy = 0;
};

// A wrong view that slips through the gate must not widen it for the next one. Its point gets error
// bars from its own residuals anyway.
PointCost pool_plausible(std::span<const PointCost> points, double typical_px) {
  PointCost sum;
  for (const auto [cost, redundancy] : points) {
    if (cost > (2 * redundancy + 20) * typical_px * typical_px) continue;
    sum.cost += cost;
    sum.redundancy += redundancy;
  }
  return sum.redundancy > 0 ? sum : PointCost{typical_px * typical_px, 1};
}

// Nothing if no point was solved.
std::optional<PixelNoise> measure(const Rig& rig, const Sightings& sample,
                                  const Triangulation& fit) {
  std::vector<PointCost> costs;
  std::vector<double> variances;  // Each with the noise's variance as its median.
  std::vector<std::vector<double>> by_camera(rig.cameras.size());
  for (std::size_t point = 0; point < sample.point_count(); ++point) {
    if (!fit.points[point].is_solved()) continue;
    const double point_cost = weighted_cost(sample, fit, point);
    costs.push_back({point_cost, 2.0 * fit.points[point].views - 3});
    if (fit.points[point].views == 2) variances.push_back(point_cost / median_chi_squared_1);
    for (std::size_t view = sample.starts[point]; view < sample.starts[point + 1]; ++view) {
      const ViewFit& checked = fit.views[view];
      const bool is_used = checked.status == ViewStatus::used;
      if (is_used ? fit.points[point].views == 2 : checked.status != ViewStatus::dropped) continue;
      const double variance = checked.squared_cross_check_px / median_chi_squared_2;
      by_camera[sample.views[view].camera].push_back(variance);
      if (is_used) variances.push_back(variance);
    }
  }
  if (costs.empty()) return std::nullopt;

  const double typical_px = std::max(std::sqrt(quantile_of(variances, 0.5)), least_noise_px);
  const auto [cost, redundancy] = pool_plausible(costs, typical_px);
  PixelNoise noise{.noise_px = std::max(std::sqrt(cost / redundancy), least_noise_px),
                   .typical_px = typical_px};
  // Real residuals have heavy tails, which the RMS sees and the median does not.
  noise.gate_px = gate_for(std::max(noise.typical_px, noise.noise_px), redundancy);
  for (std::vector<double>& checks : by_camera) {
    const bool has_enough = checks.size() >= fewest_cross_checks;
    noise.camera_px.push_back(has_enough ? std::sqrt(quantile_of(checks, 0.5)) : 0);
  }
  return noise;
}

// A few thousand two-view points, spread evenly over the sample and over its pairs of cameras.
Sightings draw_pairs(const Rig& rig, const Sightings& sample) {
  constexpr std::size_t wanted = 2048;
  const std::size_t stride = sample.point_count() / wanted + 1;
  const std::size_t per_point = wanted / (sample.point_count() + 1) + 1;
  Sightings pairs;
  std::vector<Sighting> views;
  std::size_t turn = 0;
  for (std::size_t point = 0; point < sample.point_count(); point += stride) {
    views.clear();
    std::ranges::copy_if(sample.of(point), std::back_inserter(views),
                         [&](const Sighting& view) { return !rig.cameras[view.camera].left_out; });
    const std::size_t count = views.size();
    if (count < 2) continue;
    const std::size_t possible = count * (count - 1) / 2;
    for (std::size_t drawn = 0; drawn < std::min(per_point, possible); ++drawn, ++turn) {
      const std::size_t one = turn % count;
      const std::size_t gap = 1 + turn / count % (count - 1);
      pairs.views.push_back(views[one]);
      pairs.views.push_back(views[(one + gap) % count]);
      pairs.end_point();
    }
  }
  return pairs;
}

// That quantile of how far the two rays of a pair miss each other; infinite for rays that diverge.
double pair_residual_px(Backend& backend, const Rig& rig, const Sightings& pairs, double share) {
  const Triangulation fit =
      triangulate(backend, rig, pairs, {.method = TriangulationMethod::refined});
  std::vector<double> residuals;
  for (std::size_t pair = 0; pair < pairs.point_count(); ++pair) {
    const TriangulatedPoint& point = fit.points[pair];
    if (point.status == PointStatus::parallel_rays) continue;
    residuals.push_back(point.is_solved() ? std::sqrt(weighted_cost(pairs, fit, pair)) : HUGE_VAL);
  }
  return residuals.empty() ? HUGE_VAL : quantile_of(residuals, share);
}

}  // namespace

PixelNoise estimate_noise(Backend& backend, const Rig& rig, const Sightings& sample,
                          double least_ray_sine) {
  // With many cameras nearly every point holds a wrong view, but most pairs of views do not.
  const Sightings pairs = draw_pairs(rig, sample);
  const double first_px =
      pair_residual_px(backend, rig, pairs, 0.25) / lower_quartile_of_half_normal;
  PixelNoise noise{.camera_px = std::vector<double>(rig.cameras.size())};
  if (std::isfinite(first_px)) noise.gate_px = gate_for(first_px, double(pairs.point_count()));

  for (int round = 0; round < 10; ++round) {
    const TriangulationSettings settings{.gate_px = noise.gate_px,
                                         .least_ray_sine = least_ray_sine};
    const std::optional<PixelNoise> measured =
        measure(rig, sample, triangulate(backend, rig, sample, settings, CrossChecks::compute));
    if (!measured) break;
    noise = *measured;
    if (std::abs(noise.gate_px / settings.gate_px - 1) < 0.03) break;
  }
  return noise;
}

}  // namespace recto
