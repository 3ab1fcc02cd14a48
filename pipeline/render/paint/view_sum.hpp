// What one photo shows of the probes of a site, gathered into its view.
#pragma once

#include <utility>
#include <vector>

#include "host/surface/site_views.hpp"
#include "pipeline/render/paint/photo_lookup.hpp"

namespace recto {

struct ViewSum {
  Eigen::Array3f colour = Eigen::Array3f::Zero();
  float quality = 0, seen = 0, clear = 0, clipped = 0, squares = 0;
  float detail = 0, details = 0;

  void add(const Sight& sight);
  void add_detail(float value) { detail += value, details += 1; }

  // Of a site with so many probes.
  [[nodiscard]] SiteView mean(int photo, float probes) const;
};

// Probes lie too far apart to show blur, so a few of them get a row of three texels.
class DetailProbes {
 public:
  explicit DetailProbes(const TexelSubset& probes);

  // Those probes whose rows the photo shows, each with its share of SiteView::detail.
  [[nodiscard]] std::vector<std::pair<int, float>> measure(const PhotoLookup& lookup,
                                                           int photo) const;

 private:
  std::vector<int> probes_, indices_;
  std::vector<Texel> rows_;
};

}  // namespace recto
