#include "host/relief/sweep/partners.hpp"

namespace recto {
namespace {

struct PartnerProbe {
  double worth = 0;  // 0 if the photo does not show the probe.
  double novelty = 1;
  Eigen::Vector3d parallax = Eigen::Vector3d::Zero();
};

struct Partner {
  TileViews::View view;
  std::vector<PartnerProbe> probes;

  double worth() const {
    double sum = 0;
    for (const PartnerProbe& probe : probes) sum += probe.worth * probe.novelty;
    return sum;
  }

  double parallax() const {
    double sum = 0, weights = 0;
    for (const PartnerProbe& probe : probes)
      sum += probe.worth * probe.parallax.norm(), weights += probe.worth;
    return sum / weights;
  }
};

// A short base measures little, and over a long one the photos look unalike.
double worth_of_parallax(double parallax) {
  constexpr double least = 0.02, enough = 0.25, wide = 0.6;
  return parallax < least ? 0 : std::min({parallax / enough, 1.0, std::pow(wide / parallax, 2)});
}

void discount_by(const Partner& chosen, Partner& other) {
  constexpr double for_any_view = 0.3, for_same_side = 0.3, for_same_place = 0.3, near = 0.1;
  for (std::size_t i = 0; i < other.probes.size(); ++i) {
    PartnerProbe& own = other.probes[i];
    if (own.worth == 0) continue;
    const Eigen::Vector3d& taken = chosen.probes[i].parallax;
    const double same_side = std::max(own.parallax.normalized().dot(taken.normalized()), 0.0);
    const double same_place = std::exp(-((own.parallax - taken) / near).squaredNorm());
    own.novelty *= 1 - std::min(1.0, chosen.probes[i].worth / own.worth) *
                           (for_any_view + for_same_side * same_side + for_same_place * same_place);
  }
}

}  // namespace

TileViews choose_partners(const SweepPhoto& own, std::span<const SweepPhoto> photos,
                          std::span<const SurfacePoint> probes, double cell_size,
                          int most_partners) {
  constexpr double least_worth_share = 0.03;
  TileViews tile{{{&own, 0}}};
  std::vector<std::pair<SurfacePoint, Eigen::Vector3d>> seen;
  for (const SurfacePoint& probe : probes) {
    const std::optional<PointView> view = own.view_of(probe);
    if (!view) continue;
    seen.emplace_back(probe, view->slant());
    tile.views[0].px_per_unit +=
        (view->px_per_unit - tile.views[0].px_per_unit) / double(seen.size());
  }
  std::vector<Partner> open;
  for (const SweepPhoto& photo : photos) {
    Partner partner{{&photo, 0}, std::vector<PartnerProbe>(seen.size())};
    for (std::size_t i = 0, count = 0; i < seen.size(); ++i) {
      const std::optional<PointView> view = photo.view_of(seen[i].first);
      if (!view) continue;
      const Eigen::Vector3d parallax = view->slant() - seen[i].second;
      partner.probes[i] = {view->quality(cell_size) * worth_of_parallax(parallax.norm()), 1,
                           parallax};
      partner.view.px_per_unit += (view->px_per_unit - partner.view.px_per_unit) / double(++count);
    }
    if (partner.worth() > 0) open.push_back(std::move(partner));
  }
  for (double first = 0; !open.empty() && std::ssize(tile.views) <= most_partners;) {
    const auto best = std::ranges::max_element(open, {}, &Partner::worth);
    first = std::max(first, best->worth());
    if (best->worth() < least_worth_share * first) break;
    const Partner chosen = std::move(*best);
    open.erase(best);
    tile.parallax += (chosen.parallax() - tile.parallax) / double(tile.views.size());
    tile.views.push_back(chosen.view);
    for (Partner& other : open) discount_by(chosen, other);
  }
  return tile;
}

}  // namespace recto
