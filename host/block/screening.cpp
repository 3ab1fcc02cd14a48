#include "host/block/screening.hpp"

#include <algorithm>
#include <cmath>

#include "host/block/quality.hpp"
#include "host/geometry/lens_support.hpp"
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
    for (const TrackView& view : track.views)
      residuals.push_back(standard_residual(network, track, view));
  }
  scale_sigmas(network, std::max(quantile_of(residuals, 0.5) / median_of_normal, 0.05));
}

void remove_misfits(Network& network, double most_sigmas) {
  for (Track& track : network.tracks) {
    for (TrackView& view : track.views)
      view.is_used = standard_residual(network, track, view) < most_sigmas;
    std::erase_if(track.views, [](const TrackView& view) { return !view.is_used; });
  }
  std::erase_if(network.tracks,
                [&](const Track& track) { return !network.intersection(track.views); });
}

// By how much the sum of the residuals in a part of a photo exceeds that of independent ones, in
// variance. A rolling shutter or a lens that breathes moves neighbours alike, and a thousand such
// ties say no more than a few.
double design_effect(const Network& network, int across) {
  std::map<std::array<int, 3>, Eigen::Vector2d> sums;
  double squares = 0, of_sums = 0;
  for (const Track& track : network.tracks) {
    for (const TrackView& view : track.views) {
      const BlockLens& lens = network.lens_of(view.photo);
      const std::array cell{view.photo, int(across * view.px.x() / lens.width_px),
                            int(across * view.px.y() / lens.height_px)};
      const Eigen::Vector2d residual = network.residual_px(view, track.position) / view.sigma_px;
      sums.try_emplace(cell, 0, 0).first->second += residual;
      squares += residual.squaredNorm();
    }
  }
  for (const auto& [cell, sum] : sums) of_sums += sum.squaredNorm();
  return of_sums / squares;
}

}  // namespace

void screen_ties(Network& network) {
  constexpr double soft_limit_sigmas = 2.5;
  const LensTerms all = ~skew_term;
  remove_misfits(network, INFINITY);
  for (const double most_sigmas : {8.0, 4.0}) {
    scale_sigmas_by_median(network);
    NetworkBlock(network, network.placed_tracks(), {all, false, soft_limit_sigmas})
        .adjust(network, {10, 1e-3});
    scale_sigmas_by_median(network);
    remove_misfits(network, most_sigmas);
  }
  NetworkBlock last(network, network.placed_tracks(), {all});
  const double cost = last.adjust(network, {10, 1e-4});
  remove_misfits(network, INFINITY);
  if (last.redundancy() < 10) return;
  // The cameras and the lens have taken up the broadest part of such errors, which no residual
  // shows.
  const double effect = 1.5 * std::max(design_effect(network, 3), design_effect(network, 5));
  scale_sigmas(network, std::max(1.0, effect) * std::sqrt(cost / last.redundancy()));
}

void free_strained_centres(Network& network) {
  bool has_freed = false;
  for (BlockLens& own : network.lenses) {
    const LensVector off =
        LensScale(own.width_px, own.height_px).terms_of(own.lens) - own.prior.mean;
    auto sigma = own.prior.sigma.segment<2>(2);
    if (sigma.isZero(0) || off.segment<2>(2).norm() < 3 * sigma[0]) continue;
    sigma.setOnes(), has_freed = true;
  }
  if (has_freed) WholeBlock(network).adjust(network, {20, 1e-4});
}

void choose_lens_terms(Network& network) {
  const WholeBlock whole(network);
  std::vector<double> costs(network.lenses.size());
  for (const Track& track : network.tracks) {
    for (const TrackView& view : track.views) {
      if (view.is_used)
        costs[network.photos[view.photo].lens] +=
            (network.residual_px(view, track.position) / view.sigma_px).squaredNorm();
    }
  }
  const std::optional<Precision> precision = whole.precision(network);
  for (std::size_t lens = 0; precision && lens < network.lenses.size(); ++lens) {
    BlockLens& own = network.lenses[lens];
    if (own.prior.sigma.isZero(0)) continue;
    const LensScale scale(own.width_px, own.height_px);
    LensVector terms = scale.terms_of(own.lens);
    SolvedTerms solved;
    solved.add(terms, own.prior);
    const double least_gain = std::max(15.0, 0.015 * costs[lens]);
    const LensTerms kept =
        supported_terms(solved, precision->lenses[lens], rough_terms | centre_terms, least_gain);
    for (int term = 0; term < lens_term_count; ++term) {
      if (!kept[term]) terms[term] = own.prior.mean[term], own.prior.sigma[term] = 0;
    }
    own.lens = with_fold_limit(scale.lens_of(terms, false));
  }
}

}  // namespace recto
