#include "pipeline/render/paint/photo_patches.hpp"

#include <numeric>

namespace recto {
namespace {

[[gnu::flatten]] std::vector<Texel> grid_around(Texel centre, float step, int columns, int rows) {
  centre.across *= step;
  centre.down *= step;
  std::vector<Texel> texels(std::size_t(columns) * rows, centre);
  Texel* texel = texels.data();
  for (int row = -(rows / 2); row < rows - rows / 2; ++row) {
    for (int column = -(columns / 2); column < columns - columns / 2; ++column)
      (texel++)->position += float(column) * centre.across + float(row) * centre.down;
  }
  return texels;
}

// Negative where the photo does not show it.
Eigen::ArrayXXf brightness_around(const PhotoLookup& lookup, int photo, const Texel& centre,
                                  float step, int columns, int rows) {
  const std::vector<Texel> texels = grid_around(centre, step, columns, rows);
  std::vector<int> all(texels.size());
  std::iota(all.begin(), all.end(), 0);
  // The photo sees the site, and the patch cuts through any bumps around it.
  TexelSubset subset(texels, all);
  subset.may_be_hidden = false;
  subset.widest_filter = 2.5F;  // A wider one costs much, and matches no better.
  std::vector<Sight> sights = lookup.project(photo, subset);
  lookup.sample(photo, sights);
  Eigen::ArrayXXf picture = Eigen::ArrayXXf::Constant(columns, rows, -1);
  for (const Sight& sight : sights) picture(sight.texel) = sight.colour().mean();
  return picture;
}

}  // namespace

Texel patch_centre(const SiteSurvey& survey, int site) {
  const std::span<const int> own = survey.probes_of(site, site + 1);
  Texel centre = survey.probes[own[own.size() / 2]];
  const auto normal_of = [](const Texel& texel) {
    return texel.across.cross(texel.down).normalized();
  };
  Eigen::Vector3f normal = normal_of(centre);
  for (const int next : survey.lattice.neighbours(site)) {
    if (next < 0) continue;
    for (const int probe : survey.probes_of(next, next + 1)) {
      const Eigen::Vector3f other = normal_of(survey.probes[probe]);
      if (other.dot(normal_of(centre)) > 0) normal += other;
    }
  }
  centre.across = normal.unitOrthogonal();
  centre.down = normal.normalized().cross(centre.across);
  return centre;
}

std::optional<PatchShift> find_patch(const PhotoLookup& lookup, const Texel& centre, int own,
                                     int other, const PatchSearch& search) {
  constexpr float least_contrast = 1.0F / 255;  // A standard deviation.
  const Eigen::ArrayXXf patch =
      brightness_around(lookup, own, centre, search.step, patch_side_px, patch_side_px);
  const float contrast = std::sqrt((patch - patch.mean()).square().mean());
  if (patch.minCoeff() < 0 || contrast < least_contrast) return std::nullopt;
  return patch_shift(patch, brightness_around(lookup, other, centre, search.step,
                                              patch_side_px + 2 * search.reach_across_px,
                                              patch_side_px + 2 * search.reach_down_px));
}

}  // namespace recto
