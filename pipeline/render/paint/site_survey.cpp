#include "pipeline/render/paint/site_survey.hpp"

#include <fmt/core.h>

#include <atomic>

#include "host/base/stop.hpp"
#include "host/geometry/resection.hpp"
#include "pipeline/render/paint/view_sum.hpp"

namespace recto {
namespace {

constexpr double probes_per_photo = 60e3, least_probe_budget = 600e3, most_probe_budget = 4e6;
constexpr int probes_along_site = 4;
constexpr int sites_per_run = 256;
constexpr std::uint64_t probes_at_once = 3 * chart_tile_px * chart_tile_px;
// In a view, where a thin wall may well have been photographed from both sides.
constexpr double least_front_share = 0.5;

std::vector<Texel> place_probes(const Chart& chart, const PhotoLookup& lookup,
                                const ProbeDensity& density) {
  std::vector<std::pair<int, Rect>> tiles;
  for (int page = 0; page < std::ssize(chart.shape().pages); ++page) {
    for (const Rect& tile : tiles_of(chart.shape().pages[page])) tiles.emplace_back(page, tile);
  }
  std::vector<Texel> probes;
  probes.reserve(density.most_probes);
  // A few tiles at a time, so that the probes are not held twice.
  const std::size_t at_once =
      probes_at_once * density.stride * density.stride / chart_tile_px / chart_tile_px;
  for (std::size_t first = 0; first < tiles.size(); first += at_once) {
    std::vector<std::vector<Texel>> of_tile(std::min(at_once, tiles.size() - first));
    lookup.in_parallel(int(of_tile.size()), [&](int i) {
      of_tile[i] = chart.texels(tiles[first + i].first, tiles[first + i].second, density.stride);
    });
    for (const std::vector<Texel>& some : of_tile)
      probes.insert(probes.end(), some.begin(), some.end());
  }
  return probes;
}

// Probes that follow one another in one cube.
struct ProbeRun {
  SiteLattice::Key key;
  int first, end;
};

std::vector<ProbeRun> runs_by_cube(const SiteSurvey& survey) {
  std::vector<ProbeRun> runs;
  runs.reserve(survey.probes.size());
  for (int i = 0; i < std::ssize(survey.probes); ++i) {
    const SiteLattice::Key key = survey.lattice.key_at(survey.probes[i].position);
    if (runs.empty() || runs.back().key != key) runs.push_back({key, i, i});
    ++runs.back().end;
  }
  std::ranges::sort(runs, [](const ProbeRun& a, const ProbeRun& b) {
    throw_if_stopped();
    return std::pair(a.key, a.first) < std::pair(b.key, b.first);
  });
  return runs;
}

// Faces that a view sees edge-on scatter their probes, so the lattice may have to be coarser.
void group_probes(SiteSurvey& survey, float spacing, std::int64_t most_sites) {
  std::vector<SiteLattice::Key> keys;
  survey.by_site.reserve(survey.probes.size());
  do {
    throw_if_stopped();
    survey.lattice = SiteLattice(spacing);
    keys.clear();
    survey.starts.clear();
    survey.by_site.clear();
    for (const auto& [key, first, end] : runs_by_cube(survey)) {
      if (keys.empty() || key != keys.back()) {
        keys.push_back(key);
        survey.starts.push_back(int(survey.by_site.size()));
      }
      for (int probe = first; probe < end; ++probe) survey.by_site.push_back(probe);
    }
    spacing *= 1.5F;
  } while (std::ssize(keys) > most_sites);
  survey.starts.push_back(int(survey.by_site.size()));
  survey.sites.resize(keys.size());
  survey.lattice.set_sites(std::move(keys));
}

// Calls visit(first_site, end_site, probes) for runs of sites, which lie close together.
template <typename Visit>
void for_each_run(const SiteSurvey& survey, const PhotoLookup& lookup, Visit visit) {
  lookup.in_parallel(parts_of(survey.lattice.size(), sites_per_run), [&](int run) {
    const int first = run * sites_per_run;
    const int end = std::min(first + sites_per_run, survey.lattice.size());
    visit(first, end, TexelSubset(survey.probes, survey.probes_of(first, end)));
  });
}

// How a sheet is seen from its back and from its front.
struct SheetSights {
  std::array<double, 2> quality{}, probes{};

  double seen() const { return std::max(probes[0], probes[1]); }
  bool is_seen_from_both() const { return 3 * std::min(probes[0], probes[1]) >= 2 * seen(); }
};

// Leaves out the photos with a negative `standing`, and adds to the others' the probes that they
// see from the side that the marks tell, less those that they see from behind.
std::vector<SheetSights> sight_sheets(const SiteSurvey& survey, const PhotoLookup& lookup,
                                      std::vector<int>& standing) {
  const std::vector<int> before = standing;
  std::vector<std::array<float, 2>> best(survey.probes.size());
  for_each_run(survey, lookup, [&](int, int, TexelSubset probes) {
    probes.will_be_sampled = false;
    for (int photo = 0; photo < lookup.photo_count(); ++photo) {
      if (before[photo] < 0) continue;
      int balance = 0;
      for (const Sight& sight : lookup.project(photo, probes)) {
        float& quality = best[sight.texel][sight.is_from_front ? 1 : 0];
        quality = std::max(quality, sight.quality);
        const SheetSide told = lookup.task().chart.told_side(survey.probes[sight.texel].sheet);
        if (told != SheetSide::front && told != SheetSide::back) continue;
        balance += sight.is_from_front == (told == SheetSide::front) ? 1 : -1;
      }
      std::atomic_ref(standing[photo]) += balance;
    }
  });
  std::vector<SheetSights> sheets(lookup.sheet_sides.size());
  for (std::size_t i = 0; i < best.size(); ++i) {
    SheetSights& sheet = sheets[survey.probes[i].sheet];
    for (const int side : {0, 1}) {
      sheet.quality[side] += best[i][side];
      sheet.probes[side] += best[i][side] > 0 ? 1 : 0;
    }
  }
  return sheets;
}

// A photo that stands behind the marked sheets has no say on one that is seen from both sides.
std::vector<SheetSights> sight_sheets(const SiteSurvey& survey, const PhotoLookup& lookup) {
  std::vector<int> standing(lookup.photo_count());
  std::vector<SheetSights> sheets = sight_sheets(survey, lookup, standing);
  std::vector<int> in_doubt;
  for (int sheet = 0; sheet < std::ssize(sheets); ++sheet) {
    if (lookup.task().chart.told_side(sheet) == SheetSide::untold && sheets[sheet].seen() > 0 &&
        sheets[sheet].is_seen_from_both()) {
      in_doubt.push_back(sheet);
    }
  }
  if (in_doubt.empty() || std::ranges::min(standing) >= 0) return sheets;
  const std::vector<SheetSights> by_the_rest = sight_sheets(survey, lookup, standing);
  for (const int sheet : in_doubt) {
    if (by_the_rest[sheet].seen() > 0) sheets[sheet] = by_the_rest[sheet];
  }
  return sheets;
}

// A photo that looks at the back of a sheet shows another wall. The marks tell which side is meant.
// Without them it is the one that the photos see better, as they see the other only through gaps.
void settle_sides(const SiteSurvey& survey, PhotoLookup& lookup) {
  constexpr double most_doubtful_share = 0.1;
  const RenderTask& task = lookup.task();
  const bool is_view = task.chart.view_direction.has_value();
  const std::vector<SheetSights> sheets = sight_sheets(survey, lookup);
  double seen = 0, doubtful = 0, taken = 0;
  for (int sheet = 0; sheet < std::ssize(sheets); ++sheet) {
    const SheetSights& sights = sheets[sheet];
    const auto [back, front] = sights.quality;
    const SheetSide told = task.chart.told_side(sheet);
    TexturedSides& sides = lookup.sheet_sides[sheet];
    if (told == SheetSide::front || told == SheetSide::back) {
      sides = {told == SheetSide::front, told == SheetSide::back && !is_view};
    } else if (is_view) {
      sides = {told == SheetSide::either || front >= least_front_share * back, false};
    } else {
      sides = {front >= back, back >= front};
      if (told == SheetSide::untold && sights.is_seen_from_both()) doubtful += sights.seen();
    }
    seen += sights.seen();
    taken += sights.probes[sides.front ? 1 : 0];
  }
  if (is_view || seen == 0) return;
  if (doubtful > most_doubtful_share * seen) {
    throw Error(fmt::format("nothing tells from which side \"{}\" is seen: the cameras see both "
                            "sides of {:.0f}% of it",
                            task.name, 100 * doubtful / seen),
                "Mark one of its points there in a photo that shows it, or name the photos of one "
                "side as `photos` under its `texture`.");
  }
  if (taken == 0) {
    throw Error(fmt::format("the photos of \"{}\" see it only from behind", task.name),
                "Use photos from the side on which its points are marked.");
  }
}

// An error in the model displaces a detail of an orthophoto by the angle between the photo's ray
// and the direction of view, so a photo that looks the same way is worth more.
void favour_photos_along_view(SiteSurvey& survey, const RenderTask& task) {
  constexpr double least_factor = 0.05;
  if (!task.chart.view_direction) return;
  for (int site = 0; site < survey.lattice.size(); ++site) {
    const Texel& probe = survey.probes[survey.probes_of(site, site + 1)[0]];
    const Eigen::Vector3d position = task.chart.origin + probe.position.cast<double>();
    for (SiteView& view : survey.sites[site].views()) {
      const std::optional<Camera>& camera = task.sources[view.photo].viewpoint;
      // A drawing has no centre.
      if (!camera || camera->camera_from_world.row(2).head<3>().isZero(0)) continue;
      const double cosine =
          task.chart.view_direction->dot((position - centre_of(*camera)).normalized());
      view.quality *= float(std::max(cosine * std::abs(cosine), least_factor));
    }
  }
}

void observe_sites(SiteSurvey& survey, const PhotoLookup& lookup) {
  std::vector<int> site_of(survey.probes.size());
  for (int site = 0; site < survey.lattice.size(); ++site) {
    for (const int probe : survey.probes_of(site, site + 1)) site_of[probe] = site;
  }
  survey.photos_seeing.resize(survey.probes.size());
  if (lookup.task().blending.reference_file) survey.histograms.resize(lookup.photo_count());
  std::mutex histograms;
  const bool is_weighed = weighs_photos(lookup.task());
  for_each_run(survey, lookup, [&](int first, int end, const TexelSubset& probes) {
    const DetailProbes details(probes);
    for (int photo = 0; photo < lookup.photo_count(); ++photo) {
      std::vector<Sight> sights = lookup.project(photo, probes);
      if (sights.empty()) continue;
      lookup.sample(photo, sights);
      std::vector<ViewSum> sums(end - first);
      for (const Sight& sight : sights) {
        sums[site_of[sight.texel] - first].add(sight);
        if (survey.photos_seeing[sight.texel] < UINT8_MAX) ++survey.photos_seeing[sight.texel];
      }
      if (is_weighed) {
        for (const auto& [probe, detail] : details.measure(lookup, photo))
          sums[site_of[probe] - first].add_detail(detail);
      }
      for (int site = first; site < end; ++site) {
        const auto count = float(survey.probes_of(site, site + 1).size());
        if (sums[site - first].seen > 0)
          survey.sites[site].add(sums[site - first].mean(photo, count));
      }
      if (survey.histograms.empty()) continue;
      Histogram histogram;
      for (const Sight& sight : sights) histogram.add(sight.colour());
      const std::lock_guard lock(histograms);
      survey.histograms[photo].add(histogram);
    }
  });
}

Eigen::ArrayXXi grid_of_probes(const SiteSurvey& survey, const Rect& page) {
  Eigen::ArrayXXi grid = Eigen::ArrayXXi::Constant(parts_of(page.width, survey.stride),
                                                   parts_of(page.height, survey.stride), -1);
  for (int index = 0; const Texel& probe : survey.probes)
    grid(probe.column / survey.stride, probe.row / survey.stride) = index++;
  return grid;
}

}  // namespace

bool weighs_photos(const RenderTask& task) {
  return task.sources.size() > 1 &&
         std::ranges::none_of(
             task.sources, [](const RenderSource& source) { return source.original != nullptr; });
}

ProbeDensity probe_density(const RenderTask& task) {
  double pixels = 0;
  for (const Rect& page : task.chart.pages) pixels += double(page.area());
  const double budget = std::clamp(probes_per_photo * double(task.sources.size()),
                                   least_probe_budget, most_probe_budget);
  ProbeDensity density{std::max(2, int(std::ceil(std::sqrt(pixels / budget))))};
  for (const Rect& page : task.chart.pages) {
    density.most_probes +=
        std::int64_t{parts_of(page.width, density.stride)} * parts_of(page.height, density.stride);
  }
  density.most_sites = 1000 + density.most_probes / 6;
  return density;
}

std::uint64_t survey_bytes(const RenderTask& task) {
  const ProbeDensity density = probe_density(task);
  const std::uint64_t probes = density.most_probes;
  // A plane cuts at most 1.8 cubes for each face of a cube in its area, which holds 16 probes.
  const bool is_plane = task.grid && !task.chart.view_direction;
  const std::uint64_t sites = is_plane ? 1000 + probes / 8 : density.most_sites;
  // What the choices take for a while is free again before the probes are painted and judged.
  constexpr std::uint64_t choosing_per_site = 280, judging_per_probe = 36;
  return probes * (sizeof(Texel) + (task.chart.view_direction ? 9 : 5)) +
         sites * (sizeof(Site) + 40) +
         std::max({sites * choosing_per_site, probes * judging_per_probe,
                   probes_at_once * sizeof(Texel)});
}

SiteSurvey survey_sites(const Chart& chart, PhotoLookup& lookup) {
  const ProbeDensity density = probe_density(lookup.task());
  SiteSurvey survey{density.stride, place_probes(chart, lookup, density)};
  group_probes(survey, float(probes_along_site * density.stride * chart.shape().texel_size),
               density.most_sites);
  if (chart.shape().sheet_count > 0) settle_sides(survey, lookup);
  observe_sites(survey, lookup);
  favour_photos_along_view(survey, lookup.task());
  if (chart.shape().view_direction)
    survey.probe_grid = grid_of_probes(survey, chart.shape().pages[0]);
  return survey;
}

}  // namespace recto
