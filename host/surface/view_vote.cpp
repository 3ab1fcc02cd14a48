#include "host/surface/view_vote.hpp"

#include <optional>
#include <vector>

#include "host/base/stop.hpp"

namespace recto {
namespace {

// In the units of colour_distance().
constexpr float least_dissent = 0.2F, same_colour = 0.15F;
constexpr float dissent_per_spread = 2.5F;
constexpr float least_dispute = 0.3F;  // Between photos that have no majority.

constexpr int parallax_rings = 4, outvoted_rings = 2;
constexpr float least_foreign_share = 0.3F;  // Of a patch of dissent.
constexpr int least_foreign_sites = 2;

using Consensus = std::vector<std::optional<Eigen::Array3f>>;  // For each site.

// Marks the dissenters, and returns the colour of the majority: the tightest group of more than
// half the voters around one of them.
std::optional<Eigen::Array3f> hold_vote(Site& site) {
  throw_if_stopped();
  std::vector<SiteView*> voters;
  for (SiteView& view : site.views()) {
    if (view.is_whole) voters.push_back(&view);
  }
  if (voters.size() < 2) return std::nullopt;
  float spread = INFINITY;
  Eigen::Array3f agreed = Eigen::Array3f::Zero();
  std::vector<float> distances(voters.size());
  for (const SiteView* leader : voters) {
    std::ranges::transform(voters, distances.begin(), [&](const SiteView* other) {
      return colour_distance(leader->equalised(), other->equalised());
    });
    std::ranges::sort(distances);
    if (distances[voters.size() / 2] >= spread) continue;
    spread = distances[voters.size() / 2];
    agreed = leader->equalised();
  }
  for (SiteView* view : voters) {
    view->is_outvoted = colour_distance(view->equalised(), agreed) >
                        std::max(least_dissent, dissent_per_spread * spread);
    view->is_disputed = view->is_outvoted || spread > least_dispute;
  }
  return voters.size() > 2 ? std::optional(agreed) : std::nullopt;
}

// Whether any site within the reach of parallax passes the test.
template <typename Test>
bool is_near(int site, const SiteLattice& lattice, Test test) {
  throw_if_stopped();
  std::vector<int> near{site};
  for (std::size_t ring = 0, next = 0; ring < parallax_rings; ++ring) {
    for (const std::size_t end = near.size(); next < end; ++next) {
      for (const int other : lattice.neighbours(near[next])) {
        if (other < 0 || std::ranges::count(near, other) > 0) continue;
        if (test(other)) return true;
        near.push_back(other);
      }
    }
  }
  return false;
}

bool is_outvoted_at(const Site& site, int photo) {
  const SiteView* view = site.view_from(photo);
  return view != nullptr && view->is_outvoted;
}

// Whether the majority shows much of its colours nowhere near.
bool is_foreign(const ViewPatch& patch, const SiteLattice& lattice, std::span<const Site> sites,
                const Consensus& consensus) {
  const auto foreign = std::ranges::count_if(patch.sites, [&](int own) {
    const Eigen::Array3f colour = sites[own].view_from(patch.photo)->equalised();
    return !is_near(own, lattice, [&](int site) {
      const std::optional<Eigen::Array3f>& agreed = consensus[site];
      return agreed && colour_distance(colour, *agreed) < same_colour;
    });
  });
  return foreign >= least_foreign_sites &&
         float(foreign) >= least_foreign_share * float(patch.sites.size());
}

void forgive_parallax(const SiteLattice& lattice, std::span<Site> sites,
                      const Consensus& consensus) {
  const auto mark = [&](const ViewPatch& patch, bool is_outvoted) {
    for (const int site : patch.sites)
      sites[site].view_from(patch.photo)->is_outvoted = is_outvoted;
  };
  std::vector<ViewPatch> patches = patches_marked(&SiteView::is_outvoted, lattice, sites);
  std::erase_if(patches, [&](const ViewPatch& patch) {
    return is_foreign(patch, lattice, sites, consensus);
  });
  for (const ViewPatch& patch : patches) mark(patch, false);
  // A face may have the colour of the stone, but it is close to a coat that has not.
  std::erase_if(patches, [&](const ViewPatch& patch) {
    return std::ranges::none_of(patch.sites, [&](int own) {
      return is_near(own, lattice,
                     [&](int site) { return is_outvoted_at(sites[site], patch.photo); });
    });
  });
  for (const ViewPatch& patch : patches) mark(patch, true);
}

// A site at the edge of a passer-by shows too little of them to be outvoted itself.
void spread_votes(const SiteLattice& lattice, std::span<Site> sites) {
  std::vector<SiteView*> reached;
  for (int site = 0; site < lattice.size(); ++site) {
    for (SiteView& view : sites[site].views()) {
      const auto is_reached_from = [&](int next) {
        return next >= 0 && is_outvoted_at(sites[next], view.photo);
      };
      if (std::ranges::any_of(lattice.neighbours(site), is_reached_from)) reached.push_back(&view);
    }
  }
  for (SiteView* view : reached) view->is_outvoted = true;
}

}  // namespace

std::vector<FixedObject> outvote_views(const SiteLattice& lattice, std::span<Site> sites,
                                       const SiteGeometry& geometry) {
  Consensus consensus(sites.size());
  std::ranges::transform(sites, consensus.begin(), hold_vote);
  std::vector<FixedObject> objects = find_fixed_objects(lattice, sites, geometry);
  forgive_parallax(lattice, sites, consensus);
  for (int ring = 0; ring < outvoted_rings; ++ring) spread_votes(lattice, sites);
  return objects;
}

}  // namespace recto
