#include "host/relief/sweep/tile_views.hpp"

namespace recto {
namespace {

// Parallaxes are differences between the tangents of two rays' angles to the normal.
constexpr double least_parallax = 0.03;

struct ProbeView {
  double quality = 0;  // 0 if the photo does not show the probe.
  double novelty = 1;
  Eigen::Vector3d slant = Eigen::Vector3d::Zero();  // To the eye, for each unit of height.
};

struct TileCandidate {
  TileViews::View view;
  std::vector<ProbeView> probes;

  double worth() const {
    double sum = 0;
    for (const ProbeView& probe : probes) sum += probe.quality * probe.novelty;
    return sum;
  }
};

std::vector<TileCandidate> tile_candidates(std::span<const SweepPhoto> photos,
                                           std::span<const TileProbe> probes,
                                           const ReliefGrid& coarser, const Horizons& horizons,
                                           double cell_size) {
  constexpr double hidden_quality = 0.1;
  std::vector<SurfacePoint> points;
  for (const auto& [place, height] : probes) {
    SurfacePoint& point = points.emplace_back(coarser.base_at(place.x(), place.y()));
    point.position += height * point.normal;
  }
  std::vector<TileCandidate> candidates;
  for (const SweepPhoto& photo : photos) {
    TileCandidate candidate{{&photo, 0}, std::vector<ProbeView>(probes.size())};
    int seen = 0;
    for (std::size_t i = 0; i < probes.size(); ++i) {
      const std::optional<PointView> view = photo.view_of(points[i]);
      if (!view) continue;
      const auto& [place, height] = probes[i];
      const Eigen::Vector2f drift = drift_of_ray(coarser, place.x(), place.y(), view->to_eye);
      const bool is_hidden = horizons.at(place.cast<float>(), drift, float(height)) > height;
      candidate.probes[i] = {std::pow(view->facing, 1.0) *
                                 std::min(1.0, view->px_per_unit * cell_size) *
                                 (is_hidden ? hidden_quality : 1),
                             1, view->to_eye / view->facing};
      candidate.view.px_per_unit += view->px_per_unit;
      ++seen;
    }
    if (seen == 0) continue;
    candidate.view.px_per_unit /= seen;
    candidates.push_back(std::move(candidate));
  }
  return candidates;
}

void discount_by(const TileCandidate& chosen, TileCandidate& other) {
  constexpr double for_any_view = 0.25, for_same_view = 0.65, alike_parallax = 0.12;
  for (std::size_t i = 0; i < other.probes.size(); ++i) {
    ProbeView& own = other.probes[i];
    if (own.quality == 0) continue;
    const double likeness =
        std::exp(-((own.slant - chosen.probes[i].slant) / alike_parallax).squaredNorm());
    own.novelty *= 1 - std::min(1.0, chosen.probes[i].quality / own.quality) *
                           (for_any_view + for_same_view * likeness);
  }
}

struct PairCandidate {
  SweptPair pair;
  double parallax = 0, worth = 0;
};

// A short base measures little, and over a long one the photos look unalike.
PairCandidate pair_of(std::span<const TileCandidate> chosen, int first, int second) {
  const double enough_parallax = 0.2, wide_parallax = 0.7;
  double shared = 0, parallax = 0;
  for (std::size_t i = 0; i < chosen[first].probes.size(); ++i) {
    const ProbeView &a = chosen[first].probes[i], &b = chosen[second].probes[i];
    shared += std::min(a.quality, b.quality);
    parallax += std::min(a.quality, b.quality) * (a.slant - b.slant).norm();
  }
  if (!(parallax > least_parallax * shared)) return {};
  parallax /= shared;
  const double weight = std::min({parallax / enough_parallax, 1.0, wide_parallax / parallax});
  return {{first, second, float(weight)}, parallax, weight * shared};
}

void pair_up(std::span<const TileCandidate> chosen, TileViews& tile) {
  constexpr double for_photo_in_use = 0.8;
  const auto most_pairs = std::min<std::size_t>(most_swept_pairs, 2.0 * chosen.size());
  std::vector<PairCandidate> open;
  for (int second = 1; second < std::ssize(chosen); ++second) {
    for (int first = 0; first < second; ++first) open.push_back(pair_of(chosen, first, second));
  }
  std::erase_if(open, [](const PairCandidate& candidate) { return candidate.worth == 0; });
  double weights = 0;
  while (!open.empty() && tile.pairs.size() < most_pairs) {
    const auto best = std::ranges::max_element(open, {}, &PairCandidate::worth);
    const SweptPair pair = tile.pairs.emplace_back(best->pair);
    tile.parallax += pair.weight * best->parallax;
    weights += pair.weight;
    open.erase(best);
    for (PairCandidate& other : open) {
      for (const int photo : {other.pair.first, other.pair.second}) {
        if (photo == pair.first || photo == pair.second) other.worth *= for_photo_in_use;
      }
    }
  }
  if (weights == 0) return;
  tile.parallax /= weights;
  // Photos from close together are all that some jobs have.
  const float heaviest = std::ranges::max(tile.pairs, {}, &SweptPair::weight).weight;
  for (SweptPair& pair : tile.pairs) pair.weight /= heaviest;
}

}  // namespace

TileViews choose_tile_views(std::span<const SweepPhoto> photos, std::span<const TileProbe> probes,
                            const ReliefGrid& coarser, const Horizons& horizons, double cell_size,
                            int most_photos) {
  std::vector<TileCandidate> open = tile_candidates(photos, probes, coarser, horizons, cell_size);
  std::vector<TileCandidate> chosen;
  TileViews tile;
  while (!open.empty() && std::ssize(chosen) < most_photos) {
    const auto best = std::ranges::max_element(open, {}, &TileCandidate::worth);
    tile.views.push_back(best->view);
    chosen.push_back(std::move(*best));
    open.erase(best);
    for (TileCandidate& other : open) discount_by(chosen.back(), other);
  }
  pair_up(chosen, tile);
  return tile;
}

}  // namespace recto
