// A first, sparse look at the whole chart through every photo. All choices are made from it.
#pragma once

#include <vector>

#include "host/surface/site_lattice.hpp"
#include "host/surface/site_views.hpp"
#include "pipeline/render/paint/photo_lookup.hpp"

namespace recto {

// One texel of every `stride` each way is a probe. It depends on the task alone, never on memory or
// threads, so that the result does not either.
struct ProbeDensity {
  int stride = 1;
  std::int64_t most_probes = 0, most_sites = 0;
};
[[nodiscard]] ProbeDensity probe_density(const RenderTask& task);

// The most that the survey and the choices that are made from it take.
[[nodiscard]] std::uint64_t survey_bytes(const RenderTask& task);

// Whether sharpness and exposure count. They say nothing of what is drawn on a copy.
[[nodiscard]] bool weighs_photos(const RenderTask& task);

struct SiteSurvey {
  int stride = 1;
  std::vector<Texel> probes;
  std::vector<std::uint8_t> photos_seeing;  // For each probe; it stops at 255.
  // Of an orthophoto: the probe in each square of `stride` pixels, by column and row; or -1.
  Eigen::ArrayXXi probe_grid;

  SiteLattice lattice;
  std::vector<Site> sites;
  // The probes of site s are by_site[starts[s]] up to by_site[starts[s + 1]].
  std::vector<int> by_site, starts;
  std::vector<Histogram> histograms;  // Of each photo where it shows the chart, given a reference.

  std::span<const int> probes_of(int first_site, int end_site) const {
    return {by_site.begin() + starts[first_site], by_site.begin() + starts[end_site]};
  }
};

// Also settles the lookup's sheet_sides.
[[nodiscard]] SiteSurvey survey_sites(const Chart& chart, PhotoLookup& lookup);

}  // namespace recto
