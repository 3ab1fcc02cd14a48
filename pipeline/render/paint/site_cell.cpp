#include "pipeline/render/paint/site_cell.hpp"

namespace recto {

SiteCell::SiteCell(const SiteSurvey& survey, const Eigen::Array3i& first,
                   std::span<const Eigen::Array3f> usual_gains)
    : lattice_(&survey.lattice), first_(first.cast<float>()), usual_gains_(usual_gains) {
  const std::array<int, 8> numbers = survey.lattice.sites_from(first);
  for (int i = 0; i < 8; ++i) {
    sites_[i] = numbers[i] < 0 ? nullptr : &survey.sites[numbers[i]];
    chosen_[i] = numbers[i] < 0 ? -1 : sites_[i]->chosen_photo;
    first_alike_[i] = int(std::ranges::find(chosen_, chosen_[i]) - chosen_.begin());
  }
  some_photo_ = std::ranges::max(chosen_);
  is_at_seam_ = std::ranges::any_of(chosen_, [&](int p) { return p >= 0 && p != some_photo_; });
}

// Interpolating the choices rounds the steps of the lattice off the seams.
int SiteCell::best_supported(const Eigen::Vector3f& position) const {
  const Eigen::Array3f share = share_at(position);
  const float x = share.x(), y = share.y(), z = share.z();
  const std::array in_layer{(1 - x) * (1 - y), x * (1 - y), (1 - x) * y, x * y};
  std::array<float, 8> support{};
  for (int i = 0; i < 8; ++i) support[first_alike_[i]] += in_layer[i % 4] * (i < 4 ? 1 - z : z);
  std::pair<float, int> best{0, some_photo_};
  for (int i = 0; i < 8; ++i) {
    if (chosen_[i] >= 0 && first_alike_[i] == i) best = std::max(best, {support[i], chosen_[i]});
  }
  return best.second;
}

void SiteCell::consult(int photo) {
  constexpr float chosen_nearby = 2, outvoted_nearby = 0.01F, usual_weight = 1e-4F;
  consulted_ = photo;
  preference_ = std::ranges::count(chosen_, photo) > 0 ? chosen_nearby : 1;
  float merit = 1;
  for (int i = 0; i < 8; ++i) {
    const SiteView* view = sites_[i] != nullptr ? sites_[i]->view_from(photo) : nullptr;
    terms_[i].setZero();
    if (view == nullptr) continue;
    terms_[i] << view->gain, 1;
    if (view->is_outvoted) preference_ = outvoted_nearby;
    merit = std::min(merit, view->merit);
  }
  preference_ *= merit;

  for (const int axis : {1, 2, 4}) {
    for (int i = 0; i < 8; ++i) {
      if ((i & axis) != 0) terms_[i] -= terms_[i - axis];
    }
  }
  if (!usual_gains_.empty()) terms_[0].head<3>() += usual_weight * usual_gains_[photo];
  terms_[0][3] += usual_weight;
}

}  // namespace recto
