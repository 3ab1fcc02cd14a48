#include "host/block/lens_sharing.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "host/block/quality.hpp"

namespace recto {
namespace {

struct OwnFocal {
  int photo;
  double logarithm, sigma;
};

// On a sample of the tracks, each photo with a lens of its own.
Network with_own_focals(const Network& network) {
  Network trial{network.lenses, network.photos};
  for (const int index : spread_tracks(network, network.placed_tracks(), 100))
    trial.tracks.push_back(network.tracks[index]);
  for (Track& track : trial.tracks) {
    for (TrackView& view : track.views) view.sigma_px = float(network.gate_px(view.photo) / 10);
  }
  for (const int photo : trial.oriented_photos()) {
    if (trial.lens_of(photo).prior.sigma[0] == 0) continue;
    give_own_lens(trial, photo, trial.lens_of(photo).lens);
    trial.lenses.back().prior.sigma.tail(lens_term_count - 1).setZero();
  }
  return trial;
}

// Sets of rising focal lengths. One that is too uncertain to tell goes with the most.
std::vector<std::vector<OwnFocal>> clusters_of(std::vector<OwnFocal> focals) {
  constexpr double least_gap = 0.02, most_sigma = 0.02, least_sigmas = 5;
  std::ranges::stable_sort(focals, {}, &OwnFocal::logarithm);
  std::vector<std::vector<OwnFocal>> clusters(1);
  const auto uncertain = std::ranges::stable_partition(
      focals, [](const OwnFocal& own) { return own.sigma < most_sigma; });
  for (auto own = focals.begin(); own != uncertain.begin(); ++own) {
    if (own != focals.begin() &&
        own->logarithm - own[-1].logarithm >
            std::max(least_gap, least_sigmas * std::hypot(own->sigma, own[-1].sigma)))
      clusters.emplace_back();
    clusters.back().push_back(*own);
  }
  std::ranges::stable_sort(clusters, std::greater(), &std::vector<OwnFocal>::size);
  for (const OwnFocal& own : uncertain) {
    const auto is_near = [&](const std::vector<OwnFocal>& cluster) {
      return cluster.empty() ||
             std::abs(cluster[0].logarithm - own.logarithm) < least_gap + least_sigmas * own.sigma;
    };
    const auto near = std::ranges::find_if(clusters, is_near);
    (near != clusters.end() ? *near : clusters.emplace_back()).push_back(own);
  }
  return clusters;
}

}  // namespace

void give_own_lens(Network& network, int photo, const Lens<double>& lens) {
  BlockLens own = network.lens_of(photo);
  own.lens = lens, own.prior.mean[0] = std::log(lens.fx);
  network.photos[photo].lens = int(network.lenses.size());
  network.lenses.push_back(own);
}

void separate_lenses(Network& network, const Network& given) {
  constexpr std::size_t least_photos = 4;
  const std::vector<int> photos = network.oriented_photos();
  if (photos.size() < least_photos) return;
  Network trial = with_own_focals(network);
  WholeBlock whole(trial, 2);
  const double noise =
      std::sqrt(std::max(1.0, whole.adjust(trial, {15, 1e-3}) / whole.redundancy()));
  const std::optional<Precision> precision = whole.precision(trial);
  if (!precision) return;
  std::map<int, std::vector<OwnFocal>> by_lens;
  for (const int photo : photos) {
    const int lens = trial.photos[photo].lens;
    if (trial.lenses[lens].prior.sigma[0] == 0) continue;
    by_lens[given.photos[photo].lens].push_back({photo, std::log(trial.lenses[lens].lens.fx),
                                                 noise * std::sqrt(precision->lenses[lens](0, 0))});
  }
  Network regrouped{network.lenses, trial.photos};
  regrouped.lenses.resize(given.lenses.size());
  for (const int photo : photos) regrouped.photos[photo].lens = given.photos[photo].lens;
  for (const auto& [lens, focals] : by_lens) {
    for (bool is_largest = true; const std::vector<OwnFocal>& cluster : clusters_of(focals)) {
      const int middle = cluster[cluster.size() / 2].photo;
      if (std::exchange(is_largest, false)) {
        regrouped.lenses[lens].lens = trial.lens_of(middle).lens;
        continue;
      }
      give_own_lens(regrouped, middle, trial.lens_of(middle).lens);
      for (const OwnFocal& own : cluster)
        regrouped.photos[own.photo].lens = regrouped.photos[middle].lens;
    }
  }
  if (regrouped.lenses.size() == given.lenses.size() &&
      network.lenses.size() == given.lenses.size())
    return;
  regrouped.tracks = std::move(trial.tracks);
  adjust_roughly(regrouped);
  network.lenses = regrouped.lenses, network.photos = regrouped.photos;
  network.place_all();
}

}  // namespace recto
