// Things that stand off the surface and that the model lacks, such as a plaque or a column.
//
// Each photo shows one at another place, as it would a passer-by. But the rays through those places
// meet in space, and a passer-by's do not.
#pragma once

#include <functional>
#include <optional>
#include <span>
#include <vector>

#include "host/surface/site_lattice.hpp"
#include "host/surface/site_views.hpp"

namespace recto {

// Sites that hang together, at which one photo's view bears some mark.
struct ViewPatch {
  int photo;
  std::vector<int> sites;
};
[[nodiscard]] std::vector<ViewPatch> patches_marked(bool SiteView::*mark,
                                                    const SiteLattice& lattice,
                                                    std::span<const Site> sites);

// Positions are from the chart's origin.
struct SiteGeometry {
  struct Place {
    Eigen::Vector3f position, normal;
  };
  std::function<Place(int site)> place_of;
  std::vector<std::optional<Eigen::Vector3f>> eyes;  // For each photo.
  // The equalised colour that a photo shows at a point of a site's plane, beyond the chart's edge.
  std::function<std::optional<Eigen::Array3f>(int photo, int site, const Eigen::Vector3f& point)>
      colour_beyond;
};

struct FixedObject {
  std::vector<int> sites;  // Where any photo shows it.
  // Those that show it within the chart, if it is proven. Otherwise the choice of views stands, and
  // only its seams are moved off the object.
  std::vector<int> photos;
};

// Looks among the disputed views, and lifts the vote against those that show a fixed object. The
// weightiest come first.
[[nodiscard]] std::vector<FixedObject> find_fixed_objects(const SiteLattice& lattice,
                                                          std::span<Site> sites,
                                                          const SiteGeometry& geometry);

// Once the views are chosen, gives all the places of each object to one photo. A seam between them
// would show it twice, or not at all.
void show_each_once(std::span<const FixedObject> objects, const SiteLattice& lattice,
                    std::span<Site> sites);

}  // namespace recto
