#include "pipeline/render/paint/painter.hpp"

#include <map>
#include <numeric>
#include <unordered_map>

#include "pipeline/render/paint/small_holes.hpp"

namespace recto {
namespace {

// Factors on a view's quality, when a texel cannot have the photo that was chosen for it.
constexpr float chosen_nearby = 2, near_an_outline = 0.1F, outvoted_nearby = 0.01F;

// The space between eight sites, of which some may be absent.
class SiteCell {
 public:
  SiteCell(const SiteSurvey& survey, const Eigen::Array3i& first) {
    const std::array<int, 8> numbers = survey.lattice.sites_from(first);
    for (int i = 0; i < 8; ++i) {
      sites_[i] = numbers[i] < 0 ? nullptr : &survey.sites[numbers[i]];
      chosen_[i] = numbers[i] < 0 ? -1 : sites_[i]->chosen_photo;
    }
    some_photo_ = std::ranges::max(chosen_);
    is_at_seam_ = std::ranges::any_of(chosen_, [&](int p) { return p >= 0 && p != some_photo_; });
  }

  // Interpolating the choices rounds the steps of the lattice off the seams.
  int chosen_photo(const SiteLattice::Surround& place) const {
    if (!is_at_seam_) return some_photo_;
    const std::array<float, 8> weights = place.weights();
    std::pair<float, int> best{0, some_photo_};
    for (const int photo : chosen_) {
      float support = 0;
      for (int i = 0; i < 8; ++i) support += chosen_[i] == photo ? weights[i] : 0;
      if (photo >= 0) best = std::max(best, {support, photo});
    }
    return best.second;
  }

  float preference(int photo) {
    consult(photo);
    return preference_;
  }

  Eigen::Array3f gain(int photo, const SiteLattice::Surround& place, const Eigen::Array3f& usual) {
    consult(photo);
    const std::array<float, 8> weights = place.weights();
    Eigen::Array4f sum = 1e-4F * Eigen::Array4f(usual[0], usual[1], usual[2], 1);
    for (int i = 0; i < 8; ++i) sum += weights[i] * gains_[i];
    return (sum / sum[3]).head<3>();
  }

 private:
  void consult(int photo) {
    if (photo == consulted_) return;
    consulted_ = photo;
    preference_ = std::ranges::count(chosen_, photo) > 0 ? chosen_nearby : 1;
    float merit = 1;
    for (int i = 0; i < 8; ++i) {
      const SiteView* view = sites_[i] != nullptr ? sites_[i]->view_from(photo) : nullptr;
      gains_[i].setZero();
      if (view == nullptr) continue;
      gains_[i] << view->gain, 1;
      if (view->is_outvoted) preference_ = outvoted_nearby;
      merit = std::min(merit, view->merit);
    }
    preference_ *= merit;
  }

  std::array<const Site*, 8> sites_;
  std::array<int, 8> chosen_;
  int some_photo_;
  bool is_at_seam_;

  int consulted_ = -1;  // The photo that these are for.
  float preference_ = 1;
  std::array<Eigen::Array4f, 8> gains_;  // The fourth value is 1 where there is a gain.
};

class PaintRun {
 public:
  PaintRun(const Painter& painter, std::span<const Texel> texels, float slack = 0)
      : painter_(painter),
        texels_(texels),
        slack_(slack),
        cell_of_(texels.size()),
        paints_(texels.size()) {}

  std::vector<Paint> run() && {
    for (const auto& [photo, indices] : texels_by_choice()) {
      if (photo < 0) continue;
      std::vector<Sight> sights = painter_.lookup.project(photo, subset_of(indices));
      std::erase_if(sights, [](const Sight& sight) { return !sight.is_clear; });
      apply(photo, sights);
    }
    fill_the_rest();
    lay_on_markings();
    return std::move(paints_);
  }

 private:
  TexelSubset subset_of(std::span<const int> indices) const {
    TexelSubset subset(texels_, indices);
    subset.slack = slack_;
    return subset;
  }

  SiteLattice::Surround place_of(int texel) const {
    return painter_.survey.lattice.surround(texels_[texel].position);
  }

  std::map<int, std::vector<int>> texels_by_choice() {
    std::map<int, std::vector<int>> groups;
    auto group = groups.end();
    Eigen::Array3i first;
    for (int i = 0; i < std::ssize(texels_); ++i) {
      const SiteLattice::Surround place = place_of(i);
      if (i > 0 && (place.first == first).all()) {
        cell_of_[i] = cell_of_[i - 1];
      } else {
        first = place.first;
        cell_of_[i] =
            &cells_.try_emplace(SiteLattice::key_of(first), painter_.survey, first).first->second;
      }
      const int photo = cell_of_[i]->chosen_photo(place);
      if (group == groups.end() || group->first != photo) group = groups.try_emplace(photo).first;
      group->second.push_back(i);
    }
    return groups;
  }

  void apply(int photo, std::vector<Sight>& sights) {
    if (!painter_.gains.empty()) {
      for (Sight& sight : sights) {
        sight.gain =
            cell_of_[sight.texel]->gain(photo, place_of(sight.texel), painter_.gains[photo]);
      }
    }
    painter_.lookup.sample(photo, sights);
    for (const Sight& sight : sights)
      paints_[sight.texel] = {photo, sight.colour, sight.resolution};
  }

  void fill_the_rest() {
    std::vector<int> open;
    for (int i = 0; i < std::ssize(paints_); ++i) {
      if (paints_[i].photo < 0) open.push_back(i);
    }
    if (open.empty()) return;
    const TexelSubset subset = subset_of(open);
    std::vector<float> best(texels_.size());
    for (int photo = 0; photo < painter_.lookup.photo_count(); ++photo) {
      std::vector<Sight> sights = painter_.lookup.project(photo, subset);
      for (Sight& sight : sights) {
        sight.quality *=
            cell_of_[sight.texel]->preference(photo) * (sight.is_clear ? 1 : near_an_outline);
      }
      std::erase_if(sights, [&](const Sight& sight) { return sight.quality <= best[sight.texel]; });
      apply(photo, sights);
      for (const Sight& sight : sights) best[sight.texel] = sight.quality;
    }
  }

  Marking marking_at(int photo, const Sight& sight) const {
    return painter_.lookup.markings(photo).strongest_at(sight.x(), sight.y(), sight.size() / 2);
  }

  // Texel by texel, as a line may be far thinner than a site. Where markings of like strength meet,
  // the chosen copy keeps its place unless the other's marking is far smaller, and would be lost.
  void lay_on_markings() {
    constexpr int far_rarer = 3;
    const PhotoLookup& lookup = painter_.lookup;
    std::vector<int> copies;
    for (int photo = 0; photo < lookup.photo_count(); ++photo) {
      if (!lookup.markings(photo).empty()) copies.push_back(photo);
    }
    if (copies.empty() || texels_.empty()) return;
    std::vector<int> marked(texels_.size());
    std::iota(marked.begin(), marked.end(), 0);
    std::vector<std::uint8_t> strongest(texels_.size());
    std::vector<Marking> shown(texels_.size());
    TexelSubset all = subset_of(marked);
    all.will_be_sampled = false;
    for (const int photo : copies) {
      for (const Sight& sight : lookup.project(photo, all)) {
        const Marking marking = marking_at(photo, sight);
        strongest[sight.texel] = std::max(strongest[sight.texel], marking.strength);
        if (paints_[sight.texel].photo == photo) shown[sight.texel] = marking;
      }
    }
    std::erase_if(marked, [&](int texel) { return strongest[texel] == 0; });
    if (marked.empty()) return;
    const TexelSubset subset = subset_of(marked);
    for (const int photo : copies) {
      std::vector<Sight> sights = lookup.project(photo, subset);
      std::erase_if(sights, [&](const Sight& sight) {
        const Marking own = marking_at(photo, sight), other = shown[sight.texel];
        const auto is_strong = [&](Marking one) {
          return 3 * one.strength > strongest[sight.texel];
        };
        return !is_strong(own) || (is_strong(other) && own.rarity < other.rarity + far_rarer);
      });
      apply(photo, sights);
      for (const Sight& sight : sights) shown[sight.texel] = marking_at(photo, sight);
    }
  }

  const Painter& painter_;
  std::span<const Texel> texels_;
  float slack_;
  std::unordered_map<SiteLattice::Key, SiteCell> cells_;
  std::vector<SiteCell*> cell_of_;
  std::vector<Paint> paints_;
};

void paint_small_holes(const Painter& painter, std::span<const Texel> texels,
                       SmallHoles::RimDepth depth, std::span<Paint> paints) {
  const SmallHoles holes(painter.survey, painter.lookup.task().chart);
  std::vector<Texel> lids;
  std::vector<Paint*> lacking;
  for (std::size_t i = 0; i < texels.size(); ++i) {
    const std::optional<Texel> lid =
        paints[i].photo < 0 ? holes.lid_over(texels[i], depth) : std::nullopt;
    if (!lid) continue;
    lids.push_back(*lid);
    lacking.push_back(&paints[i]);
  }
  const std::vector<Paint> found = PaintRun(painter, lids, holes.roughness()).run();
  for (std::size_t i = 0; i < lids.size(); ++i) *lacking[i] = found[i];
}

}  // namespace

std::vector<Paint> Painter::paint(std::span<const Texel> texels) const {
  std::vector<Paint> paints = PaintRun(*this, texels).run();
  if (!lookup.task().chart.view_direction) return paints;
  for (const auto depth : {SmallHoles::RimDepth::median, SmallHoles::RimDepth::foremost})
    paint_small_holes(*this, texels, depth, paints);
  return paints;
}

std::vector<Paint> Painter::paint_probes() const {
  constexpr std::size_t run_length = 4096;
  const std::span<const int> order = survey.by_site;
  std::vector<Paint> paints(order.size());
  lookup.in_parallel(parts_of(int(order.size()), run_length), [&](int run) {
    const std::size_t first = run * run_length, count = std::min(run_length, order.size() - first);
    std::vector<Texel> texels(count);
    for (std::size_t i = 0; i < count; ++i) texels[i] = survey.probes[order[first + i]];
    const std::vector<Paint> found = paint(texels);
    for (std::size_t i = 0; i < count; ++i) paints[order[first + i]] = found[i];
  });
  return paints;
}

}  // namespace recto
