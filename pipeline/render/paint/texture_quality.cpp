#include "pipeline/render/paint/texture_quality.hpp"

#include <fmt/core.h>

#include "pipeline/render/paint/photo_patches.hpp"
#include "pipeline/render/paint/texture_maps.hpp"

namespace recto {
namespace {

constexpr int most_patches = 200;

double four_digits(double value) { return std::stod(fmt::format("{:.4g}", value)); }

// A site at a seam, which the photos on both sides see.
struct SeamSite {
  int site;
  const SiteView *own, *other;
};

std::vector<SeamSite> find_seams(const SiteSurvey& survey) {
  std::vector<SeamSite> seams;
  for (int site = 0; site < survey.lattice.size(); ++site) {
    const Site& here = survey.sites[site];
    const SiteView* own = here.view_from(here.chosen_photo);
    if (own == nullptr || !own->is_whole) continue;
    for (const int next : survey.lattice.neighbours(site)) {
      const SiteView* other = next < 0 ? nullptr : here.view_from(survey.sites[next].chosen_photo);
      if (other == nullptr || other == own || !other->is_whole) continue;
      seams.push_back({site, own, other});
      break;
    }
  }
  return seams;
}

float brightness_step(const Eigen::Array3f& a, const Eigen::Array3f& b) {
  return std::abs(a.mean() - b.mean()) / std::max((a + b).mean() / 2, 0.02F);
}

// How far apart the two photos put the same detail, if it can be told.
std::optional<float> misregistration(const Painter& painter, const SeamSite& seam, float step) {
  constexpr int reach_px = 10;
  constexpr float least_correlation = 0.6F, least_lead = 0.05F;
  const auto found = find_patch(painter.lookup, patch_centre(painter.survey, seam.site),
                                seam.own->photo, seam.other->photo, {step, reach_px, reach_px});
  if (!found || found->correlation < least_correlation || found->lead < least_lead)
    return std::nullopt;
  return found->px.norm() * step;
}

Json judge_seams(const Painter& painter, float patch_step) {
  const std::vector<SeamSite> seams = find_seams(painter.survey);
  std::vector<float> before, after, shifts;
  for (const auto& [site, own, other] : seams) {
    before.push_back(brightness_step(own->colour, other->colour));
    after.push_back(brightness_step(own->equalised(), other->equalised()));
  }
  std::vector<std::optional<float>> tried(std::min<std::size_t>(seams.size(), most_patches));
  painter.lookup.in_parallel(int(tried.size()), [&](int i) {
    tried[i] = misregistration(painter, seams[i * seams.size() / tried.size()], patch_step);
  });
  for (const std::optional<float>& shift : tried) {
    if (shift) shifts.push_back(*shift);
  }
  return {{"brightness_step", spread_of(after)},
          {"brightness_step_unequalised", spread_of(before)},
          {"misregistration_units", spread_of(shifts)},
          {"patches_tried", tried.size()},
          {"patches_matched", shifts.size()}};
}

Json judge_sources(const Painter& painter, std::span<const Paint> paints) {
  const int count = painter.lookup.photo_count();
  std::vector<double> painted(count), seen(count), outvoted(count);
  for (const Paint& paint : paints) {
    if (paint.photo >= 0) ++painted[paint.photo];
  }
  // By area, like the shares: a face that a view sees edge-on has many sites, and next to no
  // pixels.
  for (int site = 0; site < painter.survey.lattice.size(); ++site) {
    const auto area = double(painter.survey.probes_of(site, site + 1).size());
    for (const SiteView& view : painter.survey.sites[site].views()) {
      seen[view.photo] += area;
      outvoted[view.photo] += view.is_outvoted ? area : 0;
    }
  }
  Json sources = Json::array();
  for (int photo = 0; photo < count; ++photo) {
    const TextureSource& source = painter.lookup.task().sources[photo];
    const Rgb colour = source_colour(photo);
    Json& entry = sources.emplace_back();
    entry["photo"] = source.name;
    entry["share"] = four_digits(painted[photo] / std::max(double(paints.size()), 1.0));
    entry["outvoted_share"] = four_digits(outvoted[photo] / std::max(seen[photo], 1.0));
    entry["occlusion_tested"] = source.viewpoint.has_value();
    entry["map_colour"] = fmt::format("#{:02x}{:02x}{:02x}", colour[0], colour[1], colour[2]);
    for (int c = 0; c < 3 && !painter.gains.empty(); ++c) {
      entry["gain"].push_back(four_digits(painter.gains[photo][c]));
    }
  }
  return sources;
}

}  // namespace

Json spread_of(std::vector<float> values) {
  if (values.empty()) return nullptr;
  const auto at_share = [&](double share) {
    const auto found = values.begin() + std::ptrdiff_t(share * double(values.size()));
    std::nth_element(values.begin(), found, values.end());
    return four_digits(*found);
  };
  return {{"median", at_share(0.5)}, {"p95", at_share(0.95)}};
}

Json judge_texture(const Painter& painter, std::span<const Paint> paints) {
  std::vector<float> resolutions;
  for (const Paint& paint : paints) {
    if (paint.photo >= 0) resolutions.push_back(paint.resolution);
  }
  Json quality;
  quality["coverage"] =
      four_digits(double(resolutions.size()) / std::max(double(paints.size()), 1.0));
  const Json resolution = quality["resolution_units"] = spread_of(std::move(resolutions));
  const double resolved = resolution.is_null() ? 0 : resolution["median"].get<double>();
  quality["seams"] = judge_seams(
      painter, float(std::clamp(painter.lookup.task().chart.texel_size, resolved, 3 * resolved)));
  quality["sources"] = judge_sources(painter, paints);
  return quality;
}

}  // namespace recto
