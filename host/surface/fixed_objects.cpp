#include "host/surface/fixed_objects.hpp"

#include <algorithm>
#include <iterator>
#include <set>

#include "host/base/stop.hpp"

namespace recto {
namespace {

// Lifts are shares of the way from the surface to the camera. A negative one is a recess.
constexpr float lowest_lift = -0.15F, highest_lift = 0.4F, finest_lift_step = 0.002F;
// Two rays also meet for someone who walks the way that the photographer does. So an object that
// only two photos show must be too close to the surface to be a person.
constexpr float highest_lift_of_two = 0.1F;
constexpr float highest_relief_lift = 0.05F;
constexpr float least_matched_share = 0.6F;
constexpr float same_object_colour = 0.15F, colour_slack_per_dispute = 0.35F;
constexpr std::size_t fewest_object_sites = 3, most_tried_sites = 16;
constexpr int sites_per_dispute = 50;  // Bounds the time that rich relief takes.

std::vector<ViewPatch> gather_disputes(const SiteLattice& lattice, std::span<const Site> sites) {
  std::vector<ViewPatch> disputes = patches_marked(&SiteView::is_disputed, lattice, sites);
  std::erase_if(disputes, [](auto& one) { return one.sites.size() < fewest_object_sites; });
  std::ranges::stable_sort(disputes, std::greater(), [](auto& one) { return one.sites.size(); });
  disputes.resize(std::min(disputes.size(), 100 + sites.size() / sites_per_dispute));
  return disputes;
}

// What the other photos show where they would see one point of an object.
struct Testimony {
  int confirming = 0, refuting = 0;
  int disputed = 0;  // Those that confirm it, and are at odds with the rest there as well.
  float closeness = 0;

  bool is_match() const { return confirming > 0 && 4 * refuting <= confirming; }
};

// A plane sweep along the rays of one dispute.
class LiftSearch {
 public:
  LiftSearch(const ViewPatch& dispute, const SiteLattice& lattice, std::span<const Site> sites,
             const SiteGeometry& geometry)
      : photo_(dispute.photo), lattice_(lattice), sites_(sites), geometry_(geometry) {
    const std::size_t count = std::min(dispute.sites.size(), most_tried_sites);
    for (std::size_t i = 0; i < count; ++i) {
      tried_.push_back(ray_at(dispute.sites[i * dispute.sites.size() / count]));
    }
  }

  struct Ray {
    int site;
    SiteGeometry::Place place;
    Eigen::Array3f colour;
    float colour_slack;
  };

  Ray ray_at(int site) const {
    Ray ray{site, geometry_.place_of(site), sites_[site].view_from(photo_)->equalised(),
            same_object_colour};
    if (height_of(photo_, ray) < 0) ray.place.normal *= -1;
    for (const SiteView& other : sites_[site].views()) {
      if (!other.is_whole) continue;
      ray.colour_slack =
          std::max(ray.colour_slack,
                   colour_slack_per_dispute * colour_distance(ray.colour, other.equalised()));
    }
    return ray;
  }

  // Of equally good ones, the nearest to the surface.
  std::optional<float> best_lift() const {
    const float step = std::max(lattice_.spacing() / parallax_per_lift(), finest_lift_step);
    std::optional<float> best;
    float best_score = 0;
    const auto try_lift = [&](float lift) {
      const float score = score_of(lift);
      if (score <= best_score) return;
      best_score = score;
      best = lift;
    };
    for (float lift = step; lift <= highest_lift; lift += step * (1 - lift)) {
      try_lift(lift);
      if (-lift >= lowest_lift) try_lift(-lift);
    }
    return best;
  }

  // Whether it stands over the chart, and is certain enough to overrule the vote.
  bool is_proven(float lift) const {
    int proofs = 0;
    for (const Ray& ray : tried_) {
      const Testimony said = hear(ray, lift);
      const Eigen::Vector3f foot =
          point_on(ray, lift) - lift * height_of(photo_, ray) * ray.place.normal;
      proofs += said.is_match() && 2 * said.disputed >= said.confirming &&
                lattice_.site_near(foot, ray.place.normal) >= 0 &&
                (said.confirming > 1 || std::abs(lift) <= highest_lift_of_two ||
                 is_confirmed_beyond(ray, lift));
    }
    return 2 * proofs >= std::ssize(tried_);
  }

  // Whether it is low relief that two other photos show as well. That needs no dispute of theirs.
  bool is_low_relief(float lift) const {
    const auto is_confirmed_twice = [&](const Ray& ray) {
      const Testimony said = hear(ray, lift);
      return said.is_match() && said.confirming > 1;
    };
    return std::abs(lift) <= highest_relief_lift &&
           2 * std::ranges::count_if(tried_, is_confirmed_twice) >= std::ssize(tried_);
  }

  // Adds the places at which it is confirmed to `object`.
  Testimony hear(const Ray& ray, float lift, FixedObject* object = nullptr) const {
    Testimony said;
    for (const SiteView& witness : sites_[ray.site].views()) {
      const std::optional<Eigen::Vector3f> point = seen_at(witness.photo, ray, lift);
      const int site = point ? lattice_.site_near(*point, ray.place.normal) : -1;
      if (site >= 0) hear_at(site, witness.photo, ray, said, object);
    }
    return said;
  }

 private:
  float height_of(int photo, const Ray& ray) const {
    return ray.place.normal.dot(*geometry_.eyes[photo] - ray.place.position);
  }

  Eigen::Vector3f point_on(const Ray& ray, float lift) const {
    return ray.place.position + lift * (*geometry_.eyes[photo_] - ray.place.position);
  }

  // By a photo that shows it past the chart's edge.
  bool is_confirmed_beyond(const Ray& ray, float lift) const {
    return std::ranges::any_of(sites_[ray.site].views(), [&](const SiteView& witness) {
      const std::optional<Eigen::Vector3f> point = seen_at(witness.photo, ray, lift);
      if (!point || lattice_.site_near(*point, ray.place.normal) >= 0) return false;
      const auto colour = geometry_.colour_beyond(witness.photo, ray.site, *point);
      return colour && colour_distance(*colour, ray.colour) < ray.colour_slack;
    });
  }

  // Where on the site's plane another photo shows the ray's point.
  std::optional<Eigen::Vector3f> seen_at(int other, const Ray& ray, float lift) const {
    if (other == photo_ || !geometry_.eyes[other]) return std::nullopt;
    const Eigen::Vector3f point = point_on(ray, lift);
    const float height = lift * height_of(photo_, ray), of_eye = height_of(other, ray);
    if (of_eye <= 1.1F * std::max(height, 0.0F)) return std::nullopt;
    return point + (point - *geometry_.eyes[other]) * (height / (of_eye - height));
  }

  float parallax_per_lift() const {
    constexpr float small_lift = 0.01F;
    const Ray& ray = tried_[0];
    float most = 1e-30F;
    for (const SiteView& witness : sites_[ray.site].views()) {
      if (const auto point = seen_at(witness.photo, ray, small_lift))
        most = std::max(most, (*point - ray.place.position).norm() / small_lift);
    }
    return most;
  }

  // The lattice cuts the object differently in each photo, so the next sites count too.
  void hear_at(int site, int photo, const Ray& ray, Testimony& said, FixedObject* object) const {
    const SiteView* there = sites_[site].view_from(photo);
    if (there == nullptr) return;
    for (int direction = -1; direction < SiteLattice::directions; ++direction) {
      const int near = direction < 0 ? site : lattice_.neighbours(site)[direction];
      const SiteView* view = near < 0 ? nullptr : sites_[near].view_from(photo);
      if (view == nullptr || colour_distance(view->equalised(), ray.colour) >= ray.colour_slack)
        continue;
      ++said.confirming;
      said.disputed += view->is_disputed;
      said.closeness += direction < 0 ? 1 : 0.7F;
      if (object == nullptr) return;
      object->sites.push_back(near);
      if (std::ranges::count(object->photos, photo) == 0) object->photos.push_back(photo);
      return;
    }
    // A disputed view may show someone who stands before the object.
    said.refuting += !there->is_disputed;
  }

  float score_of(float lift) const {
    float score = 0, mismatches_left = (1 - least_matched_share) * float(tried_.size());
    for (const Ray& ray : tried_) {
      const Testimony said = hear(ray, lift);
      if (said.is_match()) {
        score += said.closeness + 0.5F * float(said.disputed);
      } else if (--mismatches_left < 0) {
        return 0;
      }
    }
    return score;
  }

  int photo_;
  const SiteLattice& lattice_;
  std::span<const Site> sites_;
  const SiteGeometry& geometry_;
  std::vector<Ray> tried_;
};

// Someone who touches the object in this photo is in the same dispute, and stays outvoted.
void acquit(const ViewPatch& dispute, std::span<const int> matched, std::span<Site> sites) {
  constexpr std::size_t most_colours = 64;
  std::vector<Eigen::Array3f> colours;
  for (std::size_t i = 0; i < matched.size(); i += 1 + matched.size() / most_colours) {
    colours.push_back(sites[matched[i]].view_from(dispute.photo)->equalised());
  }
  for (const int site : dispute.sites) {
    SiteView& view = *sites[site].view_from(dispute.photo);
    view.is_outvoted &= std::ranges::none_of(colours, [&](const Eigen::Array3f& colour) {
      return colour_distance(colour, view.equalised()) < 2 * same_object_colour;
    });
  }
  for (const int site : matched) sites[site].view_from(dispute.photo)->is_outvoted = false;
}

std::vector<int> with_ring(std::vector<int> sites, const SiteLattice& lattice) {
  for (std::size_t i = 0, count = sites.size(); i < count; ++i) {
    for (const int next : lattice.neighbours(sites[i])) {
      if (next >= 0) sites.push_back(next);
    }
  }
  std::ranges::sort(sites);
  sites.erase(std::ranges::unique(sites).begin(), sites.end());
  return sites;
}

// Amid rich relief a seam around an object would cut as much as one through it.
bool stands_alone(const FixedObject& object, std::span<const int> inner, std::span<const int> all,
                  std::span<const Site> sites) {
  std::vector<int> rim;
  std::ranges::set_difference(all, inner, std::back_inserter(rim));
  const auto disputed = std::ranges::count_if(rim, [&](int site) {
    return std::ranges::any_of(sites[site].views(), &SiteView::is_disputed);
  });
  return (object.photos.empty() ? 8 : 3) * disputed <= std::ssize(rim);
}

bool is_fit_to_show(const Site& site, int photo) {
  constexpr float least_quality_share = 0.1F;
  const SiteView* view = site.view_from(photo);
  return view != nullptr && !view->is_outvoted &&
         view->quality >=
             least_quality_share * std::ranges::max(site.views(), {}, &SiteView::quality).quality;
}

}  // namespace

std::vector<ViewPatch> patches_marked(bool SiteView::*mark, const SiteLattice& lattice,
                                      std::span<const Site> sites) {
  std::vector<ViewPatch> patches;
  std::vector<std::uint8_t> taken(sites.size());  // A bit for each view.
  const auto take = [&](int site, int photo) {
    const SiteView* view = site < 0 ? nullptr : sites[site].view_from(photo);
    if (view == nullptr || !(view->*mark)) return false;
    const int bit = 1 << (view - sites[site].views().data());
    return (std::exchange(taken[site], taken[site] | bit) & bit) == 0;
  };
  for (int seed = 0; seed < lattice.size(); ++seed) {
    throw_if_stopped();
    for (const SiteView& view : sites[seed].views()) {
      if (!(view.*mark) || !take(seed, view.photo)) continue;
      std::vector<int>& found = patches.emplace_back(ViewPatch{view.photo, {seed}}).sites;
      for (std::size_t next = 0; next < found.size(); ++next) {
        for (const int site : lattice.neighbours(found[next])) {
          if (take(site, view.photo)) found.push_back(site);
        }
      }
    }
  }
  return patches;
}

std::vector<FixedObject> find_fixed_objects(const SiteLattice& lattice, std::span<Site> sites,
                                            const SiteGeometry& geometry) {
  std::vector<FixedObject> proven, likely;
  for (const ViewPatch& dispute : gather_disputes(lattice, sites)) {
    throw_if_stopped();
    if (!geometry.eyes[dispute.photo]) continue;
    const LiftSearch search(dispute, lattice, sites, geometry);
    const std::optional<float> lift = search.best_lift();
    if (!lift) continue;
    FixedObject object{dispute.sites, {dispute.photo}};
    std::vector<int> matched;
    for (const int site : dispute.sites) {
      if (search.hear(search.ray_at(site), *lift, &object).is_match()) matched.push_back(site);
    }
    const bool is_proven = search.is_proven(*lift);
    if (is_proven || search.is_low_relief(*lift)) acquit(dispute, matched, sites);
    if (!is_proven) object.photos.clear();
    (is_proven ? proven : likely).push_back(std::move(object));
  }
  std::ranges::move(likely, std::back_inserter(proven));
  return proven;
}

void show_each_once(std::span<const FixedObject> objects, const SiteLattice& lattice,
                    std::span<Site> sites) {
  std::vector<bool> is_settled(sites.size());
  for (const FixedObject& object : objects) {
    throw_if_stopped();
    const std::vector<int> inner = with_ring(object.sites, lattice),
                           places = with_ring(inner, lattice);
    if (!stands_alone(object, inner, places, sites)) continue;
    // Above all it should see every place. Then it should change as little as can be.
    const auto merit_of = [&](int photo) {
      int merit = 0;
      for (const int site : places) {
        if (!is_fit_to_show(sites[site], photo)) continue;
        merit += 4 + (sites[site].chosen_photo != photo ? 0 : is_settled[site] ? 4 : 1);
      }
      return merit;
    };
    std::set<int> candidates(object.photos.begin(), object.photos.end());
    if (candidates.empty()) {
      for (const int site : places) candidates.insert(sites[site].chosen_photo);
    }
    const int owner = std::ranges::max(candidates, {}, merit_of);
    for (const int site : places) {
      if (is_settled[site] || !is_fit_to_show(sites[site], owner)) continue;
      sites[site].chosen_photo = owner;
      is_settled[site] = true;
    }
  }
}

}  // namespace recto
