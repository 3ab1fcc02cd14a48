#include "host/geometry/plane_screening.hpp"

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

// Of a great many views, an even sample is enough for the lens.
constexpr std::size_t most_views = 200;

template <typename Action>
void for_each_view(const LazyLensGroup& group, std::size_t first, std::size_t last,
                   const Action& action) {
  tbb::parallel_for(first, last, [&](std::size_t view) {
    throw_if_stopped();
    action(view, group.marks_of(view));
  });
}

LensEstimate estimate_from_sound_views(const LazyLensGroup& group,
                                       std::span<const ScreenedView> views, LensPolicy policy,
                                       const std::unordered_set<int>& withheld) {
  std::vector<double> noises_px;
  for (std::size_t i = 0; i < views.size(); ++i) {
    if (group.marks_of(i).size() > 4) noises_px.push_back(views[i].blunders.noise_px);
  }
  if (noises_px.empty()) return {policy};
  const double limit_px =
      noisy_view_ratio *
      std::max(lower_median(noises_px), usual_noise_px(group.width_px, group.height_px));

  const auto kept_marks = [&](std::size_t i) {
    std::vector<PlaneMatch> kept = matches_without(group.marks_of(i), views[i].blunders.left_out);
    std::erase_if(kept, [&](const PlaneMatch& match) { return withheld.contains(match.point); });
    return kept;
  };
  std::vector<std::size_t> sound;
  for (std::size_t i = 0; i < views.size(); ++i) {
    if (!views[i].blunders.suspects.empty() || views[i].blunders.noise_px > limit_px) continue;
    if (const auto kept = kept_marks(i); kept.size() > 4 && !find_degeneracy(kept))
      sound.push_back(i);
  }
  std::vector<std::vector<PlaneMatch>> sample(std::min(sound.size(), most_views));
  for (std::size_t i = 0; i < sample.size(); ++i)
    sample[i] = kept_marks(sound[i * sound.size() / sample.size()]);
  return estimate_lens(sample, group.width_px, group.height_px, policy);
}

bool has_foreign_lens(const PlaneFit& shared, double noise_alone_px, double usual_px) {
  if (!shared.homography || shared.homography->redundancy < 6) return false;
  return shared.homography->noise_px() > std::max(usual_px, foreign_view_ratio * noise_alone_px);
}

LensEvidence evidence_of(const PlaneFit& fit, std::span<const PlaneMatch> marks,
                         const SharedLens& lens) {
  const double limit_px = noisy_view_ratio * usual_noise_px(lens.width_px, lens.height_px);
  if (!fit.homography || !fit.blunders.suspects.empty() || fit.homography->noise_px() > limit_px)
    return {};
  return lens_evidence(linear_fit(fit, marks, {}, lens.width_px, lens.height_px).control);
}

}  // namespace

std::vector<ScreenedView> screen_with_unknown_lens(const LazyLensGroup& group, LensPolicy policy,
                                                   const std::unordered_set<int>& withheld_points) {
  using Marks = const std::vector<PlaneMatch>&;
  const double usual_px = usual_noise_px(group.width_px, group.height_px);
  const Lens<double> nominal = nominal_lens(group.width_px, group.height_px);
  const auto shared = std::make_shared<SharedLens>(SharedLens{{}, group.width_px, group.height_px});
  std::vector<ScreenedView> views(group.count, {.lens = shared});
  std::vector<double> noise_alone_px(group.count);
  for_each_view(group, 0, group.count, [&](std::size_t i, Marks marks) {
    // The centre serves cropped photos, but among few marks it would absorb any mistake.
    const LensModel model = marks.size() < 9 ? LensModel::k1_k2 : LensModel::k1_k2_centre;
    views[i].blunders =
        find_blunders(marks, nominal, {model, group.width_px, group.height_px, usual_px});
    noise_alone_px[i] = views[i].blunders.noise_px;
  });
  LensEstimate estimate = estimate_from_sound_views(group, views, policy, withheld_points);

  // A lens that several views agree on sharpens the search in each.
  if (estimate.views > 1 && estimate.model != LensModel::none) {
    for_each_view(group, 0, group.count, [&](std::size_t i, Marks marks) {
      Blunders found = find_blunders(marks, estimate.lens, {.noise_px = usual_px});
      if (found.noise_px < foreign_view_ratio * noise_alone_px[i])
        views[i].blunders = std::move(found);
    });
    estimate = estimate_from_sound_views(group, views, policy, withheld_points);
  }
  shared->estimate = std::make_shared<const LensEstimate>(std::move(estimate));
  if (group.count <= 1 || policy == LensPolicy::none) return views;

  // What one view's marks leave open of the lens, those of the others may test.
  constexpr std::size_t most_at_once = 4096;
  LensEvidence all;
  for (std::size_t first = 0; first < group.count; first += most_at_once) {
    std::vector<LensEvidence> own(std::min(most_at_once, group.count - first));
    for_each_view(group, first, first + own.size(), [&](std::size_t i, Marks marks) {
      const PlaneFit fit = fit_screened(marks, views[i].blunders, *shared);
      if (has_foreign_lens(fit, noise_alone_px[i], usual_px)) {
        const LazyLensGroup alone{1, [&](std::size_t) { return marks; }, group.width_px,
                                  group.height_px};
        views[i] = screen_with_unknown_lens(alone, policy, withheld_points)[0];
      } else {
        own[i - first] = evidence_of(fit, marks, *shared);
      }
    });
    for (const LensEvidence& evidence : own) all.sums += evidence.sums;
  }
  shared->evidence = all;
  return views;
}

PlaneFit fit_screened(std::span<const PlaneMatch> matches, Blunders blunders,
                      const Lens<double>& known_lens) {
  const std::vector<PlaneMatch> kept = matches_without(matches, blunders.left_out);
  PlaneFit fit{.blunders = std::move(blunders), .degeneracy = find_degeneracy(kept)};
  if (!fit.degeneracy) fit.homography = fit_homography(kept, known_lens);
  if (!fit.degeneracy && !fit.homography) {
    fit.degeneracy = Degeneracy{Degeneracy::Kind::crossed, points_of(kept)};
  }
  return fit;
}

PlaneFit fit_screened(std::span<const PlaneMatch> matches, Blunders blunders,
                      const SharedLens& lens) {
  PlaneFit fit = fit_screened(matches, std::move(blunders), lens.estimate->lens);
  fit.lens_estimate = lens.estimate;
  if (lens.evidence) {
    fit.other_views = std::make_shared<const LensEvidence>(
        LensEvidence{lens.evidence->sums - evidence_of(fit, matches, lens).sums});
  }
  return fit;
}

}  // namespace recto
