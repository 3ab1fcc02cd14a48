#include "pipeline/render/paint/displacement.hpp"

#include <map>
#include <numeric>

#include "host/geometry/statistics.hpp"
#include "pipeline/render/paint/photo_patches.hpp"

namespace recto {
namespace {

constexpr int most_places = 400;
constexpr std::size_t most_partners = 3;
// A baseline is the difference between two rays' slopes. A long one distorts what is to be matched.
constexpr float best_baseline = 0.3F, least_telling_baseline = 0.08F;
constexpr float finest_step_rad =
    1 / 2000.0F;                  // So that the reach does not shrink with the pixels.
constexpr float agreeing_px = 2;  // Chance seldom puts a best match this near.
constexpr float unlike_correlation = 0.5F, in_place_correlation = 0.7F;

// Another photo of the same place.
struct Partner {
  int photo;
  Eigen::Vector3f slope;
  Eigen::Vector3f shift = Eigen::Vector3f::Zero();  // Of the detail, from the chosen photo's.
};

struct Place {
  int photo = -1;                 // The chosen one.
  Eigen::Vector3f normal, slope;  // Towards the chosen photo, and of its ray.
  std::vector<Partner> matched;
  bool is_unlike = false, is_in_margin = false;
  bool is_shifted = false;  // No other photo has its detail in the same place.
};

// An outline of something in front, in or beside the site, would be matched instead of the surface.
bool is_seen_around(const SiteSurvey& survey, int site, int photo) {
  const auto is_seen = [&](int at) {
    const SiteView* view = at < 0 ? nullptr : survey.sites[at].view_from(photo);
    return at < 0 || (view != nullptr && view->is_whole);
  };
  return is_seen(site) && std::ranges::all_of(survey.lattice.neighbours(site), is_seen);
}

std::vector<int> photos_beside_chosen(const SiteSurvey& survey, int site) {
  const int chosen = survey.sites[site].chosen_photo;
  std::vector<int> photos;
  if (chosen < 0 || !is_seen_around(survey, site, chosen)) return photos;
  for (const SiteView& view : survey.sites[site].views()) {
    if (view.photo != chosen && is_seen_around(survey, site, view.photo))
      photos.push_back(view.photo);
  }
  return photos;
}

// Each stands for as much of the picture, and is no smaller than a patch. Where a photo overlaps
// others, it also stands for what that photo shows alone.
std::vector<int> sites_to_try(const SiteSurvey& survey, int photos, double patches_per_probe) {
  constexpr double most_weight = 5;
  const auto probes_in = [&](int site) { return double(survey.probes_of(site, site + 1).size()); };
  std::vector<int> sites;
  std::vector<double> chosen_in(photos), overlapping_in(photos), ends;
  double overlapping = 0;
  for (int site = 0; site < survey.lattice.size(); ++site) {
    const int photo = survey.sites[site].chosen_photo;
    if (photo >= 0) chosen_in[photo] += probes_in(site);
    if (photos_beside_chosen(survey, site).empty()) continue;
    sites.push_back(site);
    overlapping_in[photo] += probes_in(site);
    overlapping += probes_in(site);
  }
  if (sites.empty()) return {};
  const double usual = std::reduce(chosen_in.begin(), chosen_in.end()) / overlapping;
  for (const int site : sites) {
    const int photo = survey.sites[site].chosen_photo;
    const double weight = std::min(chosen_in[photo] / overlapping_in[photo], most_weight * usual);
    ends.push_back((ends.empty() ? 0 : ends.back()) + weight * probes_in(site));
  }
  const int count = int(std::min<double>(std::ceil(patches_per_probe * overlapping), most_places));
  std::vector<int> chosen(count);
  for (int i = 0; i < count; ++i) {
    // Sites follow the lattice, so an even stride would meet them in rows.
    const double jitter = std::fmod(0.618034 * i, 1);
    chosen[i] =
        sites[std::ranges::upper_bound(ends, (i + jitter) / count * ends.back()) - ends.begin()];
  }
  return chosen;
}

// From the texel to where the photo was taken; zero for a drawing.
Eigen::Vector3f towards_photo(const RenderTask& task, int photo, const Texel& texel) {
  for (const Projector& projector : task.sources[photo].projectors) {
    if (projector.surface != texel.surface || !projector.eye) continue;
    return (*projector.eye - task.chart.origin).cast<float>() - texel.position;
  }
  return Eigen::Vector3f::Zero();
}

Eigen::Vector3f slope_of(const Eigen::Vector3f& ray, const Eigen::Vector3f& normal) {
  const float height = ray.dot(normal);
  return height > 0 ? Eigen::Vector3f(ray / height - normal) : Eigen::Vector3f::Zero();
}

// The shift within the patch's plane, if the match can be trusted. An edge that crosses the
// baseline tells only the part along it.
std::optional<Eigen::Vector2f> trusted(const PatchShift& found) {
  const bool agrees = std::abs(found.px.x()) <= agreeing_px;
  const float least_correlation = agrees ? 0.6F : 0.8F, least_lead = agrees ? 0.03F : 0.1F;
  if (found.correlation < least_correlation || found.lead_along < least_lead) return std::nullopt;
  const bool is_located = found.lead >= (found.px.norm() <= agreeing_px ? 0.03F : 0.1F);
  return Eigen::Vector2f(found.px.x(), is_located ? found.px.y() : 0);
}

class PlaceSearch {
 public:
  PlaceSearch(const SiteSurvey& survey, const PhotoLookup& lookup, int site, float resolved)
      : lattice_(survey.lattice),
        lookup_(lookup),
        own_(survey.sites[site].chosen_photo),
        centre_(patch_centre(survey, site)) {
    const Eigen::Vector3f ray = towards_photo(lookup.task(), own_, centre_);
    step_ = std::max(resolved, finest_step_rad * ray.norm());
    place_.photo = own_;
    place_.normal = centre_.across.cross(centre_.down);
    if (place_.normal.dot(ray) < 0) place_.normal *= -1;
    place_.slope = slope_of(ray, place_.normal);
    for (const int photo : photos_beside_chosen(survey, site)) {
      partners_.push_back(
          {photo, slope_of(towards_photo(lookup.task(), photo, centre_), place_.normal)});
    }
  }

  Place run() && {
    choose_partners();
    for (Partner& partner : partners_) {
      if (!find_shift(partner)) continue;
      place_.matched.push_back(partner);
      if (partner.shift.norm() <= agreeing_px * step_) break;
    }
    place_.is_shifted = place_.matched.empty()
                            ? best_in_place_ && *best_in_place_ < unlike_correlation
                            : place_.matched.back().shift.norm() > agreeing_px * step_;
    place_.is_unlike = best_correlation_ && *best_correlation_ < unlike_correlation;
    return std::move(place_);
  }

 private:
  float baseline(const Partner& partner) const { return (partner.slope - place_.slope).norm(); }

  // Photos from nearly the same place agree whatever the relief.
  void choose_partners() {
    const auto tells = [&](const Partner& one) { return baseline(one) >= least_telling_baseline; };
    if (std::ranges::any_of(partners_, tells)) std::erase_if(partners_, std::not_fn(tells));
    std::ranges::stable_sort(partners_, {}, [&](const Partner& one) {
      return std::abs(std::log(baseline(one) / best_baseline));
    });
    if (partners_.size() > most_partners) {
      partners_.erase(partners_.begin() + most_partners, partners_.end());
    }
  }

  // What lies beyond the picture's edge is often far from its surface, and is not what it shows.
  bool is_within_picture(float step) const {
    const auto is_near_site = [&](const Eigen::Vector3f& way) {
      const Eigen::Vector3f end = centre_.position + 0.5F * patch_side_px * step * way;
      return std::ranges::max(lattice_.sites_from(lattice_.first_around(end))) >= 0;
    };
    return is_near_site(centre_.across) && is_near_site(-centre_.across) &&
           is_near_site(centre_.down) && is_near_site(-centre_.down);
  }

  // Parallax runs along the baseline, so the search reaches furthest that way.
  bool find_shift(Partner& partner) {
    Texel centre = centre_;
    if (baseline(partner) > 1e-3F) {
      centre.across = (partner.slope - place_.slope).normalized();
      centre.down = centre_.across.cross(centre_.down).cross(centre.across);
    }
    for (const PatchSearch& search : {PatchSearch{step_, 32, 6}, PatchSearch{3 * step_, 44, 10}}) {
      if (!is_within_picture(search.step)) break;
      const auto found = find_patch(lookup_, centre, own_, partner.photo, search);
      if (!found || found->correlation == -1) continue;
      best_correlation_ = std::max(best_correlation_.value_or(-1), found->correlation);
      best_in_place_ = std::max(best_in_place_.value_or(-1), found->correlation_in_place);
      const std::optional<Eigen::Vector2f> px = trusted(*found);
      // In brickwork the next brick fits too, so a good fit in place outranks any further off.
      const bool may_be_in_place = found->correlation_in_place > in_place_correlation;
      if (may_be_in_place && (!px || px->norm() > 2 * agreeing_px)) return false;
      if (!px) continue;
      partner.shift = search.step * (px->x() * centre.across + px->y() * centre.down);
      return true;
    }
    return false;
  }

  const SiteLattice& lattice_;
  const PhotoLookup& lookup_;
  int own_;
  Texel centre_;
  float step_;
  std::vector<Partner> partners_;
  std::optional<float> best_correlation_, best_in_place_;
  Place place_;
};

// The standard deviation of a shift that is not parallax, from the parts across the baselines.
float registration_noise(std::span<const Place> places) {
  constexpr double sigma_per_median = 1.48;
  std::vector<double> across;
  for (const Place& place : places) {
    for (const Partner& partner : place.matched) {
      const double part = partner.shift.cross((partner.slope - place.slope).normalized()).norm();
      if (part > 1e-4 * partner.shift.norm()) across.push_back(part);
    }
  }
  return across.empty() ? 0 : float(sigma_per_median * lower_median(across));
}

// A shift that most places of two photos share is more likely a misplaced photo than relief.
class CommonShifts {
 public:
  explicit CommonShifts(std::span<const Place> places) {
    constexpr std::size_t fewest_places = 4;
    std::map<std::pair<int, int>, std::array<std::vector<double>, 3>> shifts;
    for (const Place& place : places) {
      for (const Partner& partner : place.matched) {
        for (int i = 0; i < 3; ++i)
          shifts[{place.photo, partner.photo}][i].push_back(partner.shift[i]);
      }
    }
    for (const auto& [pair, parts] : shifts) {
      if (parts[0].size() < fewest_places) continue;
      for (int i = 0; i < 3; ++i) medians_[pair][i] = float(lower_median(parts[i]));
    }
  }

  // Either photo may be the misplaced one, so this is the RMS of all of the shift and none.
  float displacement_by(const Place& place, const Partner& partner) const {
    const auto common = medians_.find({place.photo, partner.photo});
    const bool shares_it = common != medians_.end() &&
                           (partner.shift - common->second).norm() < common->second.norm() / 2;
    return shares_it ? partner.shift.norm() / std::sqrt(2.0F) : 0;
  }

 private:
  std::map<std::pair<int, int>, Eigen::Vector3f> medians_;
};

// A short baseline would turn noise into relief. So parallax within the noise counts for none, and
// the height has a ridge.
float displacement_by(const Place& place, const Partner& partner, float noise,
                      const Eigen::Vector3f& view_direction) {
  constexpr float ridge = least_telling_baseline * least_telling_baseline / 2;
  const Eigen::Vector3f baseline = partner.slope - place.slope;
  const float parallax = partner.shift.dot(baseline.normalized());
  const float weight = std::max(0.0F, 1 - 4 * noise * noise / (parallax * parallax + 1e-30F));
  const float height = -weight * partner.shift.dot(baseline) / (baseline.squaredNorm() + ridge);
  const Eigen::Vector3f offset =
      partner.shift / 2 + height * ((place.slope + partner.slope) / 2 + place.normal);
  return offset.cross(view_direction).norm();
}

// Whether a patch reaches past the box of its surface's known part, but no further than a default
// margin does.
bool reaches_margin(const Texel& centre, double half_side, const Eigen::AlignedBox3d& known) {
  constexpr double margin_share = 0.08;  // Of the diagonal, with room for the corners.
  const Eigen::Vector3d middle = centre.position.cast<double>();
  if (known.exteriorDistance(middle) > margin_share * known.diagonal().norm()) return false;
  return std::ranges::any_of(
      std::array{centre.across, centre.down}, [&](const Eigen::Vector3f& way) {
        const Eigen::Vector3d reach = half_side * way.cast<double>();
        return std::max(known.exteriorDistance(middle + reach),
                        known.exteriorDistance(middle - reach)) > half_side / 4;
      });
}

DisplacementSample sample_of(std::span<const Place> places, const ChartShape& chart) {
  const float noise = registration_noise(places);
  const CommonShifts common(places);
  DisplacementSample found{.tried = int(places.size())};
  std::vector<float> of_shifted;
  std::size_t lost = 0;
  for (const Place& place : places) {
    found.unlike += place.is_unlike ? 1 : 0;
    const Eigen::Vector3f direction =
        chart.view_direction ? chart.view_direction->cast<float>().eval() : place.normal;
    std::vector<double> lengths;
    lengths.reserve(place.matched.size());
    for (const Partner& partner : place.matched) {
      lengths.push_back(std::max(displacement_by(place, partner, noise, direction),
                                 common.displacement_by(place, partner)));
    }
    if (lengths.empty()) {
      lost += place.is_shifted ? 1 : 0;
      continue;
    }
    found.lengths.push_back(float(lower_median(lengths)));
    if (place.is_shifted) of_shifted.push_back(found.lengths.back());
  }
  found.matched = int(found.lengths.size());
  // Details on relief are the hardest to find again. Those that were found stand in for the lost.
  constexpr std::size_t fewest_stand_ins = 5, most_lost_for_each = 2;
  if (of_shifted.size() < fewest_stand_ins) return found;
  std::ranges::sort(of_shifted);
  lost = std::min(lost, most_lost_for_each * of_shifted.size());
  for (std::size_t i = 0; i < lost; ++i) {
    found.lengths.push_back(of_shifted[(2 * i + 1) * of_shifted.size() / (2 * lost)]);
  }
  return found;
}

}  // namespace

Displacements measure_displacements(const SiteSurvey& survey, const PhotoLookup& lookup,
                                    double resolved) {
  const ChartShape& chart = lookup.task().chart;
  const std::vector<int> sites =
      sites_to_try(survey, lookup.photo_count(),
                   std::pow(survey.stride * chart.texel_size / (patch_side_px * resolved), 2));
  std::map<int, Eigen::AlignedBox3d> known;
  for (const auto& [surface, mesh] : lookup.task().occluders) {
    Bounds bounds;
    bounds.add(mesh->vertices);
    if (!mesh->vertices.empty())
      known[surface] = {bounds.low - chart.origin, bounds.high - chart.origin};
  }
  std::vector<Place> places(sites.size());
  lookup.in_parallel(int(sites.size()), [&](int i) {
    places[i] = PlaceSearch(survey, lookup, sites[i], float(resolved)).run();
    const Texel centre = patch_centre(survey, sites[i]);
    const auto box = known.find(centre.surface);
    places[i].is_in_margin =
        box != known.end() && reaches_margin(centre, resolved * patch_side_px / 2, box->second);
  });
  Displacements found{sample_of(places, chart)};
  std::erase_if(places, [](const Place& place) { return place.is_in_margin; });
  found.without_margins = sample_of(places, chart);
  return found;
}

}  // namespace recto
