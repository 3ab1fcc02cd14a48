#include "host/block/screening.hpp"

#include <algorithm>
#include <cmath>
#include "/tmp/tune.hpp"

#include "host/block/network_block.hpp"
#include "host/geometry/precision.hpp"
#include "host/geometry/statistics.hpp"

namespace recto {
namespace {

// A track of n views leaves 2n - 3 of its 2n coordinates to show their noise.
double standard_residual(const Network& network, const Track& track, const TrackView& view) {
  const double share = 1 - 1.5 / double(track.views.size());
  return network.residual_px(view, track.position).norm() / (view.sigma_px * std::sqrt(share));
}

void scale_sigmas(Network& network, double factor) {
  for (Track& track : network.tracks) {
    for (TrackView& view : track.views) view.sigma_px *= float(factor);
  }
}

void scale_sigmas_by_median(Network& network) {
  constexpr double median_of_normal = 1.177;  // Of the length of two coordinates.
  std::vector<double> residuals;
  for (const Track& track : network.tracks) {
    for (const TrackView& view : track.views) residuals.push_back(standard_residual(network, track, view));
  }
  scale_sigmas(network, std::max(quantile_of(residuals, 0.5) / median_of_normal, 0.05));
}

void remove_misfits(Network& network, double most_sigmas) {
  for (Track& track : network.tracks) {
    for (TrackView& view : track.views) view.is_used = standard_residual(network, track, view) < most_sigmas;
    std::erase_if(track.views, [](const TrackView& view) { return !view.is_used; });
  }
  std::erase_if(network.tracks, [&](const Track& track) { return !network.intersection(track.views); });
}

}  // namespace

void screen_ties(Network& network) {
  const LensTerms all = ~skew_term;
  remove_misfits(network, INFINITY);
  for (const double most_sigmas : {8.0, TUNE("CUT", 4.0)}) {
    scale_sigmas_by_median(network);
    NetworkBlock(network, network.placed_tracks(), {all, false, TUNE("SOFT", 2.5)}).adjust(network, {10, 1e-3});
    scale_sigmas_by_median(network);
    remove_misfits(network, most_sigmas);
  }
  NetworkBlock last(network, network.placed_tracks(), {all});
  const double cost = last.adjust(network, {10, 1e-4});
  LOG("screened: %zu tracks %zu views, factor %.2f\n", last.tracks.size(), last.block.observations.size(), cost / last.redundancy());
  if (last.redundancy() > 10) scale_sigmas(network, std::sqrt(cost / last.redundancy()));
}

void choose_lens_terms(Network& network) {
  const LensTerms kept(unsigned(TUNE("TERMS", 0x1FF)));
  for (BlockLens& own : network.lenses) {
    if (own.prior.sigma.isZero(0)) continue;
    own.lens = LensScale(own.width_px, own.height_px).restricted(own.lens, kept);
    for (int term = 0; term < lens_term_count; ++term) own.prior.sigma[term] *= kept[term];
  }
}

}  // namespace recto
