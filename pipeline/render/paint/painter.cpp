#include "pipeline/render/paint/painter.hpp"

#include <map>
#include <numeric>
#include <unordered_map>

#include "pipeline/render/paint/site_cell.hpp"
#include "pipeline/render/paint/small_holes.hpp"

namespace recto {
namespace {

// A factor on a view's quality, when a texel cannot have the photo that was chosen for it.
constexpr float near_an_outline = 0.1F;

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
      const std::size_t batch = painter_.lookup.batch_size();
      for (std::size_t first = 0; first < indices.size(); first += batch) {
        const auto some =
            std::span(indices).subspan(first, std::min(batch, indices.size() - first));
        std::vector<Sight> sights = painter_.lookup.project(photo, subset_of(some));
        std::erase_if(sights, [](const Sight& sight) { return !sight.is_clear; });
        apply(photo, sights);
      }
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

  [[gnu::noinline]] SiteCell* cell_around(const Eigen::Vector3f& position) {
    const Eigen::Array3i first = painter_.survey.lattice.first_around(position);
    return &cells_.try_emplace(SiteLattice::key_of(first), painter_.survey, first, painter_.gains)
                .first->second;
  }

  [[gnu::flatten]] std::map<int, std::vector<int>> texels_by_choice() {
    std::map<int, std::vector<int>> groups;
    auto group = groups.end();
    SiteCell* cell = nullptr;
    for (int i = 0; i < std::ssize(texels_); ++i) {
      const Eigen::Vector3f& position = texels_[i].position;
      if (cell == nullptr || !cell->holds(position)) cell = cell_around(position);
      cell_of_[i] = cell;
      const int photo = cell->chosen_photo(position);
      if (group == groups.end() || group->first != photo) group = groups.try_emplace(photo).first;
      group->second.push_back(i);
    }
    return groups;
  }

  [[gnu::flatten]] void apply(int photo, std::vector<Sight>& sights) {
    painter_.lookup.sample_untoned(photo, sights);
    if (!painter_.gains.empty()) {
      for (Sight& sight : sights)
        sight.sample *= cell_of_[sight.texel]->gain(photo, texels_[sight.texel].position);
    }
    for (Sight& sight : sights) {
      painter_.lookup.tone(photo, sight);
      Paint& paint = paints_[sight.texel];
      paint.photo = photo;
      paint.colour = sight.sample.head<3>();
      paint.resolution = sight.resolution;
    }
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
