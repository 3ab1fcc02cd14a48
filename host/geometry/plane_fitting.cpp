#include "host/geometry/plane_fitting.hpp"

#include <tbb/parallel_for.h>

#include <algorithm>

#include "host/base/stop.hpp"
#include "host/geometry/linear_fits.hpp"
#include "host/geometry/statistics.hpp"

namespace recto {
namespace {

// A view with this many times the usual error would drag the shared lens with it.
constexpr double noisy_view_ratio = 3;
// A view whose error falls this many times with a lens of its own does not share the group's.
constexpr double foreign_view_ratio = 3;

PlaneFit fit_screened(std::span<const PlaneMatch> matches, Blunders blunders,
                      const Lens<double>& lens) {
  const std::vector<PlaneMatch> kept = matches_without(matches, blunders.left_out);
  PlaneFit fit{.blunders = std::move(blunders), .degeneracy = find_degeneracy(kept)};
  if (!fit.degeneracy) fit.homography = fit_homography(kept, lens);
  if (!fit.degeneracy && !fit.homography) {
    fit.degeneracy = Degeneracy{Degeneracy::Kind::crossed, points_of(kept)};
  }
  return fit;
}

template <typename Action>
void for_each_view(const LensGroup& group, const Action& action) {
  tbb::parallel_for(std::size_t{0}, group.views.size(), [&](std::size_t view) {
    throw_if_stopped();
    action(view);
  });
}

LensEstimate estimate_from_sound_views(const LensGroup& group, std::span<const Blunders> blunders,
                                       LensPolicy policy, const std::unordered_set<int>& withheld) {
  std::vector<double> noises_px;
  for (std::size_t i = 0; i < blunders.size(); ++i) {
    if (group.views[i].size() > 4) noises_px.push_back(blunders[i].noise_px);
  }
  if (noises_px.empty()) return {policy};
  const double limit_px =
      noisy_view_ratio *
      std::max(lower_median(noises_px), usual_noise_px(group.width_px, group.height_px));
  std::vector<std::vector<PlaneMatch>> sound;
  for (std::size_t i = 0; i < blunders.size(); ++i) {
    if (!blunders[i].suspects.empty() || blunders[i].noise_px > limit_px) continue;
    std::vector<PlaneMatch> kept = matches_without(group.views[i], blunders[i].left_out);
    std::erase_if(kept, [&](const PlaneMatch& match) { return withheld.contains(match.point); });
    if (!find_degeneracy(kept)) sound.push_back(std::move(kept));
  }
  return estimate_lens(sound, group.width_px, group.height_px, policy);
}

bool has_foreign_lens(const PlaneFit& shared, const Blunders& alone, double usual_px) {
  if (!shared.homography || shared.homography->redundancy < 6) return false;
  return shared.homography->noise_px() > std::max(usual_px, foreign_view_ratio * alone.noise_px);
}

// What one view's marks leave open of the lens, those of the others may test.
void share_lens_evidence(const LensGroup& group, const LensEstimate* shared,
                         std::span<PlaneFit> fits) {
  const double limit_px = noisy_view_ratio * usual_noise_px(group.width_px, group.height_px);
  std::vector<LensEvidence> own(fits.size());
  for_each_view(group, [&](std::size_t i) {
    const PlaneFit& fit = fits[i];
    if (!fit.homography || fit.lens_estimate.get() != shared || !fit.blunders.suspects.empty() ||
        fit.homography->noise_px() > limit_px) {
      return;
    }
    own[i] =
        lens_evidence(linear_fit(fit, group.views[i], {}, group.width_px, group.height_px).control);
  });
  LensEvidence all;
  for (const LensEvidence& evidence : own) all.sums += evidence.sums;
  for (std::size_t i = 0; i < fits.size(); ++i) {
    if (fits[i].lens_estimate.get() != shared) continue;
    fits[i].other_views =
        std::make_shared<const LensEvidence>(LensEvidence{all.sums - own[i].sums});
  }
}

}  // namespace

PlaneFit fit_with_known_lens(std::span<const PlaneMatch> matches, const Lens<double>& lens,
                             double usual_noise_px) {
  return fit_screened(matches, find_blunders(matches, lens, {.noise_px = usual_noise_px}), lens);
}

std::vector<PlaneFit> fit_with_unknown_lens(const LensGroup& group, LensPolicy policy,
                                            const std::unordered_set<int>& withheld_points) {
  const double usual_px = usual_noise_px(group.width_px, group.height_px);
  const Lens<double> nominal = nominal_lens(group.width_px, group.height_px);
  std::vector<Blunders> alone(group.views.size());
  for_each_view(group, [&](std::size_t i) {
    // The centre serves cropped photos, but among few marks it would absorb any mistake.
    const LensModel model = group.views[i].size() < 9 ? LensModel::k1_k2 : LensModel::k1_k2_centre;
    alone[i] =
        find_blunders(group.views[i], nominal, {model, group.width_px, group.height_px, usual_px});
  });
  LensEstimate estimate = estimate_from_sound_views(group, alone, policy, withheld_points);

  // A lens that several views agree on sharpens the search in each.
  std::vector<Blunders> blunders = alone;
  if (estimate.views > 1 && estimate.model != LensModel::none) {
    for_each_view(group, [&](std::size_t i) {
      Blunders found = find_blunders(group.views[i], estimate.lens, {.noise_px = usual_px});
      if (found.noise_px < foreign_view_ratio * alone[i].noise_px) blunders[i] = std::move(found);
    });
    estimate = estimate_from_sound_views(group, blunders, policy, withheld_points);
  }

  const auto shared = std::make_shared<const LensEstimate>(std::move(estimate));
  std::vector<PlaneFit> fits(group.views.size());
  for_each_view(group, [&](std::size_t i) {
    fits[i] = fit_screened(group.views[i], blunders[i], shared->lens);
    fits[i].lens_estimate = shared;
    if (fits.size() > 1 && policy != LensPolicy::none &&
        has_foreign_lens(fits[i], alone[i], usual_px)) {
      const LensGroup own{{group.views[i]}, group.width_px, group.height_px};
      fits[i] = fit_with_unknown_lens(own, policy, withheld_points)[0];
    }
  });
  if (fits.size() > 1 && policy != LensPolicy::none) share_lens_evidence(group, shared.get(), fits);
  return fits;
}

}  // namespace recto
