#include "pipeline/render/paint/view_sum.hpp"

#include <numeric>

namespace recto {

[[gnu::flatten]] void ViewSum::add(const Sight& sight) {
  constexpr float unclear_quality = 0.5F, clipped_from = 0.985F;
  colour += sight.colour();
  squares += sight.colour().mean() * sight.colour().mean();
  quality += sight.quality * (sight.is_clear ? 1 : unclear_quality);
  seen += 1;
  clear += sight.is_clear ? 1 : 0;
  clipped += float((sight.colour() >= clipped_from).count()) / 3;
}

SiteView ViewSum::mean(int photo, float probes) const {
  constexpr float least_clear_share = 0.7F;
  const float brightness = colour.mean() / seen;
  return {.photo = photo,
          .quality = quality / probes,
          .colour = colour / seen,
          .is_whole = seen == probes && clear >= least_clear_share * probes,
          .contrast = std::sqrt(std::max(squares / seen - brightness * brightness, 0.0F)),
          .detail = details > 0 ? detail / details : NAN,
          .clipped_share = clipped / seen};
}

// The rows run across and down in turn, as a shaken photo is sharp in one direction.
DetailProbes::DetailProbes(const TexelSubset& probes) {
  constexpr std::size_t one_in = 5;
  for (std::size_t i = 0; i < probes.indices.size(); i += one_in) {
    const Texel& probe = probes.texels[probes_.emplace_back(probes.indices[i])];
    for (const float steps : {-1.0F, 0.0F, 1.0F})
      rows_.emplace_back(probe).position += steps * (i % 2 == 0 ? probe.across : probe.down);
  }
  indices_.resize(rows_.size());
  std::iota(indices_.begin(), indices_.end(), 0);
}

std::vector<std::pair<int, float>> DetailProbes::measure(const PhotoLookup& lookup,
                                                         int photo) const {
  TexelSubset subset(rows_, indices_);
  subset.may_be_hidden = false;  // Only views that see all of their site are compared.
  std::vector<Sight> sights = lookup.project(photo, subset);
  lookup.sample(photo, sights);
  std::vector<std::pair<int, float>> found;
  for (std::size_t i = 0; i + 2 < sights.size(); ++i) {
    const int first = sights[i].texel;
    if (first % 3 != 0 || sights[i + 2].texel != first + 2) continue;
    const auto square = [&](int from, int to) {
      const float change = (sights[i + to].colour() - sights[i + from].colour()).mean();
      return change * change;
    };
    // Noise changes as much over one step as over two, and so drops out.
    found.emplace_back(probes_[first / 3], square(0, 2) - (square(0, 1) + square(1, 2)) / 2);
  }
  return found;
}

}  // namespace recto
