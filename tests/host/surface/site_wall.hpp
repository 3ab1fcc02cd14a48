// A flat wall of sites at whole x and y, with views whose colours are formulas.
#pragma once

#include <algorithm>
#include <functional>
#include <optional>
#include <vector>

#include "host/surface/site_lattice.hpp"
#include "host/surface/site_views.hpp"

namespace recto::test {

struct SiteWall {
  SiteWall(int width, int height) : places(std::size_t(width) * height), sites(places.size()) {
    for (int i = 0; i < width * height; ++i) places[i] = {i % width, i / width};
    const auto key_of = [&](const Eigen::Vector2i& at) { return lattice.key_at(position_of(at)); };
    std::ranges::sort(places, {}, key_of);
    std::vector<SiteLattice::Key> keys(places.size());
    std::ranges::transform(places, keys.begin(), key_of);
    lattice.set_sites(keys);
  }

  static Eigen::Vector3f position_of(const Eigen::Vector2i& at) {
    return {float(at.x()), float(at.y()), 0};
  }

  // The photo does not see a site at which its quality is 0.
  void add_photo(
      int photo, const std::function<Eigen::Array3f(int, int)>& colour,
      const std::function<double(int, int)>& quality = [](int, int) { return 1; }) {
    for_each([&](int x, int y, Site& site) {
      const SiteView view{photo, float(quality(x, y)), colour(x, y), Eigen::Array3f::Ones(), true};
      if (view.quality > 0) site.add(view);
    });
  }

  void for_each(const std::function<void(int, int, Site&)>& visit) {
    for (std::size_t i = 0; i < sites.size(); ++i) visit(places[i].x(), places[i].y(), sites[i]);
  }

  int count(const std::function<bool(int, int, const Site&)>& holds) {
    int found = 0;
    for_each([&](int x, int y, const Site& site) { found += holds(x, y, site) ? 1 : 0; });
    return found;
  }

  Site& at(int x, int y) {
    return sites[std::ranges::find(places, Eigen::Vector2i(x, y)) - places.begin()];
  }

  SiteLattice lattice{1};
  std::vector<Eigen::Vector2i> places;
  std::vector<Site> sites;
};

inline auto plain(float grey) {
  return [grey](int, int) { return Eigen::Array3f(grey, grey, grey); };
}

}  // namespace recto::test
