#include "host/markers/unlabelled/match_tolerance.hpp"

#include <algorithm>

#include "host/markers/pixel_noise.hpp"
#include "host/markers/unlabelled/neighbour_search.hpp"
#include "host/markers/unlabelled/partner_cameras.hpp"

namespace recto {
namespace {

constexpr double gate_in_sigmas = 6, widest_gate_px = 30, reach_px = 300;

struct NearestPairs {
  std::vector<std::vector<double>> residuals_px;  // For each pair of cameras.
  Sightings pairs;
};

// Some dots of every camera, each with its nearest epipolar neighbour in every later camera.
NearestPairs find_nearest_pairs(Backend& backend, const Rig& rig,
                                const std::vector<DotFrame>& sample) {
  const int cameras = int(rig.cameras.size());
  const int most_seeds = std::max(4096 / (cameras * cameras), 8);
  NearestPairs nearest{.residuals_px = std::vector<std::vector<double>>(cameras * cameras)};
  const std::vector<FundamentalMatrix> matrices = fundamental_matrices(rig);
  NeighbourSearch search(matrices);
  for (const DotFrame& frame : sample) {
    const FrameRays rays(rig, frame);
    search.clear();
    std::vector<NeighbourSearch::View> views;
    std::vector<NeighbourSearch::Query> queries(cameras * cameras);
    for (int camera = 0; camera < cameras; ++camera) {
      const NeighbourSearch::View dots = search.add_view(rays, camera);
      for (const auto& seeds : views)
        queries[seeds.camera * cameras + camera] = search.ask(seeds, dots);
      views.push_back({camera, dots.first, std::min(dots.count, most_seeds)});
    }
    search.run(backend, reach_px);
    for (int pair = 0; pair < cameras * cameras; ++pair) {
      const NeighbourSearch::View& seeds = views[pair / cameras];
      for (int seed = 0; seed < seeds.count && seeds.camera < pair % cameras; ++seed) {
        if (views[pair % cameras].count == 0) break;
        const auto neighbour = search.neighbour(queries[pair], seed, 0);
        nearest.residuals_px[pair].push_back(neighbour ? std::sqrt(neighbour->squared_px)
                                                       : reach_px);
        if (!neighbour || neighbour->squared_px > widest_gate_px * widest_gate_px) continue;
        nearest.pairs.views.push_back(frame.dots[rays[search.ray_of(seeds, seed)].dot]);
        nearest.pairs.views.push_back(frame.dots[rays[neighbour->ray].dot]);
        nearest.pairs.end_point();
      }
    }
  }
  return nearest;
}

// Many dots have no partner, and some cameras share no points, hence two low quantiles.
double first_guess_px(NearestPairs& nearest) {
  constexpr double lower_quartile_in_sigmas = 0.3186;
  std::vector<double> sigmas_px;
  for (std::vector<double>& residuals_px : nearest.residuals_px) {
    if (residuals_px.empty()) continue;
    sigmas_px.push_back(quantile_of(residuals_px, 0.25) / lower_quartile_in_sigmas);
  }
  return quantile_of(sigmas_px, 0.34);
}

struct MeasuredNoise {
  double sigma_px = 0;
  std::size_t matches = 0;
};

// From the best kind of match of which there are enough. Real residuals have heavy tails, so the
// RMS counts as far as it is plausible.
MeasuredNoise noise_of_matches(std::span<const MatchedFrame> frames) {
  constexpr std::size_t enough = 30;
  std::vector<double> variances;
  double sum = 0;
  for (const Evidence kind : {Evidence::certain, Evidence::fair, Evidence::slight}) {
    if (variances.size() >= enough) break;
    for (const MatchedFrame& frame : frames) {
      for (const DotMatch& match : frame.matches) {
        if (match.evidence != kind) continue;
        const double redundancy = 2 * double(match.dots.size()) - 3;
        // Wilson and Hilferty's median of chi-squared.
        variances.push_back(match.cost / (redundancy * std::pow(1 - 2 / (9 * redundancy), 3)));
        sum += match.cost / redundancy;
      }
    }
  }
  if (variances.empty()) return {};
  const double typical = quantile_of(variances, 0.5);
  return {std::sqrt(std::clamp(sum / double(variances.size()), typical, 2.25 * typical)),
          variances.size()};
}

void measure_scale(std::span<const MatchedFrame> frames, MatchingRig& rig) {
  // Cameras from all sides give n views a variance of 4.5 / n squared pixels in space.
  constexpr double variance_of_a_view = 4.5;
  std::vector<double> variances;
  double dots = 0, certain = 0;
  for (const auto& [frame, matches] : frames) {
    dots += double(frame.dots.size());
    for (const DotMatch& match : matches) {
      variances.push_back(match.variance * double(match.dots.size()) / variance_of_a_view);
      if (match.evidence == Evidence::certain) certain += double(match.dots.size());
    }
  }
  rig.pixel_size = std::sqrt(quantile_of(variances, 0.5)) / rig.noise_px;
  rig.certain_share = certain / std::max(dots, 1.0);
}

// How many times better the dots agree than they do once each camera's are moved another way.
double agreement_of(Backend& backend, const Rig& rig, std::vector<DotFrame> sample) {
  constexpr double shift_px = 50, golden_angle = 2.39996;
  NearestPairs as_given = find_nearest_pairs(backend, rig, sample);
  for (DotFrame& frame : sample) {
    for (Sighting& dot : frame.dots) {
      dot.x_px += shift_px * std::sin(golden_angle * dot.camera);
      dot.y_px += shift_px * std::cos(golden_angle * dot.camera);
    }
  }
  NearestPairs moved = find_nearest_pairs(backend, rig, sample);
  return first_guess_px(moved) / std::max(first_guess_px(as_given), least_noise_px);
}

}  // namespace

MatchingRig measure_tolerance(Backend& backend, std::span<const Camera> cameras,
                              const std::vector<DotFrame>& sample, std::optional<double> gate_px) {
  MatchingRig rig{cameras, make_rig(cameras)};
  NearestPairs nearest = find_nearest_pairs(backend, rig.rig, sample);
  face_the_points(rig.rig, cameras, nearest.pairs);

  const auto adopt = [&](const MeasuredNoise& noise) {
    const double doubt = 1 + 3 / double(noise.matches);  // Few matches may understate the noise.
    rig.noise_px = std::max(noise.sigma_px, least_noise_px);
    rig.gate_px = gate_px.value_or(
        std::clamp(gate_in_sigmas * doubt * rig.noise_px, least_gate_px, widest_gate_px));
  };
  adopt({first_guess_px(nearest), nearest.pairs.point_count() + 1});
  for (int round = 0; round < 8; ++round) {
    const double earlier_px = rig.gate_px;
    const std::vector<MatchedFrame> matched = match_dots(backend, rig, sample);
    measure_scale(matched, rig);
    rig.partners = choose_partners(rig.rig, matched);
    const MeasuredNoise noise = noise_of_matches(matched);
    if (noise.matches == 0) break;
    adopt(noise);
    if (std::abs(rig.gate_px / earlier_px - 1) < 0.1) break;
  }
  return rig;
}

bool agree_by_chance(Backend& backend, std::span<const Camera> cameras,
                     std::vector<DotFrame> sample) {
  constexpr std::size_t fewest_dots = 100, enough_dots = 3000;
  std::size_t dots = 0;
  for (const DotFrame& frame : sample) dots += frame.dots.size();
  if (dots < fewest_dots) return false;
  std::size_t place = 0;
  std::erase_if(sample, [&](const DotFrame&) { return place++ % (dots / enough_dots + 1) != 0; });
  return agreement_of(backend, make_rig(cameras), std::move(sample)) < 1.5;
}

}  // namespace recto
