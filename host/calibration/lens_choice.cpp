#include "host/calibration/lens_choice.hpp"

#include <algorithm>

#include "host/calibration/adjustment.hpp"

namespace recto::calibration {

void simplify_lenses(const Target& target, RigFit& fit, LensTerms terms) {
  bool holds_more = false;
  for (int index = 0; index < std::ssize(fit.cameras); ++index) {
    LensTerms& solved = fit.solved_terms[index];
    if (solved.none()) continue;
    Camera& camera = fit.cameras[index];
    const LensBelief* belief = fit.belief_of(index);
    LensTerms kept = belief ? terms : terms | focal_term;
    if (camera.lens.fisheye) kept &= ~tangential_terms;
    holds_more |= (solved & ~kept).any();
    solved = kept;

    const LensScale scale(camera.width_px, camera.height_px);
    LensVector values = scale.terms_of(camera.lens);
    for (int term = 0; term < lens_term_count; ++term) {
      if (!kept[term]) values[term] = belief ? scale.terms_of(belief->lens)[term] : 0;
    }
    camera.lens =
        kept.none() ? belief->lens : with_fold_limit(scale.lens_of(values, camera.lens.fisheye));
  }
  if (holds_more) adjust(target, fit, 50 * fit.noise_px);
}

LensVector usual_lens_sigmas() {
  constexpr double focal_share = 0.05;
  LensVector sigmas = recto::lens_prior(~skew_term).sigma;
  sigmas[0] = focal_share;
  return sigmas;
}

bool release_given_lenses(RigFit& fit, std::span<const std::optional<LensVector>> sigmas,
                          LensTerms terms) {
  fit.beliefs.resize(fit.cameras.size());
  bool has_any = false;
  for (std::size_t index = 0; index < sigmas.size(); ++index) {
    if (!sigmas[index] || fit.solved_terms[index].any()) continue;
    const Lens<double>& lens = fit.cameras[index].lens;
    fit.beliefs[index] = {lens, *sigmas[index]};
    fit.solved_terms[index] = lens.fisheye ? terms & ~tangential_terms : terms;
    has_any = true;
  }
  return has_any;
}

bool fits_better_flipped(const Target& target, const RigFit& fit) {
  constexpr std::size_t frames_compared = 200;
  if (std::ranges::any_of(fit.solved_terms, &LensTerms::any) ||
      !std::ranges::all_of(fit.cameras, &Camera::height_px)) {
    return false;
  }
  RigFit as_given{fit.cameras, fit.solved_terms};
  const std::size_t stride = 1 + fit.placements.size() / frames_compared;
  for (std::size_t index = 0; index < fit.placements.size(); index += stride) {
    as_given.placements.push_back(fit.placements[index]);
  }
  RigFit flipped = as_given;
  for (Camera& camera : flipped.cameras) {
    Lens<double>& lens = camera.lens;
    lens.cy = camera.height_px - 1 - lens.cy, lens.p1 = -lens.p1, lens.skew = -lens.skew;
  }
  const double soft_limit_px = 50 * fit.noise_px;
  return adjust(target, flipped, soft_limit_px) < 0.7 * adjust(target, as_given, soft_limit_px);
}

}  // namespace recto::calibration
