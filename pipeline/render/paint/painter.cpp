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
  SiteCell(const SiteSurvey& survey, const Eigen::Array3i& first)
      : lattice_(survey.lattice), first_(first.cast<float>()) {
    const std::array<int, 8> numbers = survey.lattice.sites_from(first);
    for (int i = 0; i < 8; ++i) {
      sites_[i] = numbers[i] < 0 ? nullptr : &survey.sites[numbers[i]];
      chosen_[i] = numbers[i] < 0 ? -1 : sites_[i]->chosen_photo;
      first_alike_[i] = int(std::ranges::find(chosen_, chosen_[i]) - chosen_.begin());
    }
    some_photo_ = std::ranges::max(chosen_);
    is_at_seam_ = std::ranges::any_of(chosen_, [&](int p) { return p >= 0 && p != some_photo_; });
  }

  bool holds(const Eigen::Vector3f& position) const {
    const Eigen::Array3f share = share_at(position);
    return share.minCoeff() >= 0 && share.maxCoeff() < 1;
  }

  int chosen_photo(const Eigen::Vector3f& position) const {
    return is_at_seam_ ? best_supported(share_at(position)) : some_photo_;
  }

  float preference(int photo) {
    if (photo != consulted_) consult(photo);
    return preference_;
  }

  // The fourth value of `usual` is 1.
  Eigen::Array4f gain(int photo, const Eigen::Vector3f& position, const Eigen::Array4f& usual) {
    if (photo != consulted_) consult(photo);
    const Eigen::Array3f share = share_at(position);
    const auto mixed = [&](int axis, const Eigen::Array4f& a, const Eigen::Array4f& b) {
      return Eigen::Array4f((1 - share[axis]) * a + share[axis] * b);
    };
    const auto in_layer = [&](int i) {
      return mixed(1, mixed(0, gains_[i], gains_[i + 1]), mixed(0, gains_[i + 2], gains_[i + 3]));
    };
    const Eigen::Array4f sum = 1e-4F * usual + mixed(2, in_layer(0), in_layer(4));
    return sum / sum[3];
  }

 private:
  // How far a position is from the first site's centre to the last's.
  Eigen::Array3f share_at(const Eigen::Vector3f& position) const {
    return lattice_.from_centres(position) - first_;
  }

  // Interpolating the choices rounds the steps of the lattice off the seams.
  int best_supported(const Eigen::Array3f& share) const {
    const float x = share.x(), y = share.y(), z = share.z();
    const std::array in_layer{(1 - x) * (1 - y), x * (1 - y), (1 - x) * y, x * y};
    std::array<float, 8> support{};
    for (int i = 0; i < 8; ++i) support[first_alike_[i]] += in_layer[i % 4] * (i < 4 ? 1 - z : z);
    std::pair<float, int> best{0, some_photo_};
    for (int i = 0; i < 8; ++i) {
      if (chosen_[i] >= 0) best = std::max(best, {support[i], chosen_[i]});
    }
    return best.second;
  }

  [[gnu::noinline]] void consult(int photo) {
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

  const SiteLattice& lattice_;
  Eigen::Array3f first_;
  std::array<const Site*, 8> sites_;
  std::array<int, 8> chosen_;
  std::array<int, 8> first_alike_;  // The first corner that chose the same photo.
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
    return &cells_.try_emplace(SiteLattice::key_of(first), painter_.survey, first).first->second;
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
    Eigen::Array4f usual = Eigen::Array4f::Ones();
    const bool has_gains = !painter_.gains.empty();
    if (has_gains) usual.head<3>() = painter_.gains[photo];
    for (const Sight& sight : sights) {
      const Eigen::Array4f gain =
          has_gains ? cell_of_[sight.texel]->gain(photo, texels_[sight.texel].position, usual)
                    : usual;
      Paint& paint = paints_[sight.texel];
      paint.photo = photo;
      paint.colour = painter_.lookup.toned(photo, sight.colour * gain.head<3>());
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
