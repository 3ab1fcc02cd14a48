#include "host/surface/view_merit.hpp"

#include <vector>

#include "host/base/stop.hpp"

namespace recto {
namespace {

constexpr float least_merit = 0.15F;

// One site has too few texels to tell sharpness, so it is judged over runs of neighbouring sites.
constexpr std::size_t sites_judged_together = 256;

// A photo's detail, and that of the other photos at the same sites.
struct DetailBalance {
  double own = 0, others = 0, sites = 0;
  double texture = 0;  // Its own squared changes from site to site, which blur leaves as they are.

  void add(const DetailBalance& more, double weight = 1) {
    own += weight * more.own, others += weight * more.others, sites += weight * more.sites;
    texture += weight * more.texture;
  }

  // Sound photos differ too, with their distance and slant, and those count in the quality already.
  float merit() const {
    constexpr double sound_share = 0.5, faintest_detail = 1.0 / (255 * 255);
    constexpr double most_detail_per_texture = 4;
    if (sites == 0) return 1;
    // Resampling leaves a part of the noise in the detail, and on a blank wall that is all of it.
    const double real = std::clamp(others, 0.0, most_detail_per_texture * texture);
    const double floor = faintest_detail * sites;
    return float(std::min((std::max(own, 0.0) + floor) / (real + floor) / sound_share, 1.0));
  }
};

float equalised_detail(const SiteView& view) {
  return view.detail * view.gain.mean() * view.gain.mean();
}

// Only views that show the same thing compare: a passer-by must not make a wall seem blurred.
void add_details(const Site& site, const Site& before, std::span<DetailBalance> of_photos) {
  constexpr float same_thing = 0.15F;
  const auto is_measured = [](const SiteView& view) {
    return view.is_whole && !std::isnan(view.detail);
  };
  for (const SiteView& view : site.views()) {
    const SiteView* beside = before.view_from(view.photo);
    if (!is_measured(view) || beside == nullptr) continue;
    const double change = (view.equalised() - beside->equalised()).mean();
    DetailBalance pairs;
    for (const SiteView& other : site.views()) {
      if (&other != &view && is_measured(other) &&
          colour_distance(view.equalised(), other.equalised()) < same_thing) {
        pairs.add({equalised_detail(view), equalised_detail(other), 1, change * change});
      }
    }
    if (pairs.sites > 0) of_photos[view.photo].add(pairs, 1 / pairs.sites);
  }
}

void add_details(std::span<const Site> sites, std::span<DetailBalance> of_photos) {
  for (std::size_t i = 1; i < sites.size(); ++i) add_details(sites[i], sites[i - 1], of_photos);
}

// Darkness is told by the gains, since a photo that shows a dark thing is not a dark photo. Nor
// is it a better one: where relief is not modelled, one photo shows white sky and another a
// cornice.
float exposure_merit(const SiteView& view, const Site& site) {
  constexpr float bright_enough = 0.2F, sound_share = 0.5F;
  float least_clipped = view.clipped_share, least_gain = view.gain.mean();
  for (const SiteView& other : site.views()) {
    if (!other.is_whole) continue;
    if (other.equalised().mean() > sound_share * view.equalised().mean())
      least_clipped = std::min(least_clipped, other.clipped_share);
    if (other.clipped_share == 0) least_gain = std::min(least_gain, other.gain.mean());
  }
  const float light =
      std::max(view.colour.mean() / bright_enough, least_gain / view.gain.mean() / sound_share);
  return std::min(light, 1.0F) * std::max(1 - 2 * (view.clipped_share - least_clipped), 0.0F);
}

}  // namespace

void weigh_views(std::span<Site> sites, int photo_count) {
  // What a photo is like all over counts as so many sites in each run.
  constexpr double sites_of_prior = 32;
  std::vector<DetailBalance> overall(photo_count), nearby(photo_count);
  add_details(sites, overall);
  for (std::size_t first = 0; first < sites.size(); first += sites_judged_together) {
    throw_if_stopped();
    const std::span<Site> run =
        sites.subspan(first, std::min(sites_judged_together, sites.size() - first));
    std::ranges::fill(nearby, DetailBalance());
    add_details(run, nearby);
    for (Site& site : run) {
      for (SiteView& view : site.views()) {
        DetailBalance balance = nearby[view.photo];
        const DetailBalance& prior = overall[view.photo];
        balance.add(prior, sites_of_prior / std::max(prior.sites, sites_of_prior));
        view.merit = std::max(balance.merit() * exposure_merit(view, site), least_merit);
        view.quality *= view.merit;
      }
    }
  }
}

}  // namespace recto
