#include "host/markers/misfit/pair_verdict.hpp"

#include <algorithm>
#include <set>

#include "host/markers/misfit/camera_change.hpp"

namespace recto {
namespace {

// From second differences of the residuals, which a smooth cause leaves alone.
double measure_jitter_px(const ViewPair& pair, std::size_t match_count) {
  constexpr std::size_t enough = 150;
  LogResiduals jitters;
  for (std::size_t at = 0; at < pair.anchor_count(); at += match_count / enough + 1) {
    std::map<std::uint32_t, std::vector<double>> residuals_px;
    for (const std::int64_t later : {0, 1, 2}) {
      const RayView& second = pair.second.at(pair.footage().anchors[at] + later);
      for (const ViewRay& ray : pair.first.at(pair.footage().anchors[at] + later)) {
        for (const ViewRay& other :
             std::ranges::equal_range(second, ray.marker, {}, &ViewRay::marker)) {
          residuals_px[ray.marker].push_back(signed_residual_px(pair.fundamental, ray, other));
        }
      }
    }
    std::vector<double> bends_px;
    for (const auto& [marker, px] : residuals_px) {
      if (px.size() != 3 || !std::isfinite(px[0] + px[1] + px[2])) continue;
      bends_px.push_back((px[0] - 2 * px[1] + px[2]) / std::sqrt(6));
    }
    jitters.push_back(log_median(bends_px));
  }
  return typical_px(jitters);
}

// To either side, since a shifted camera's dots may fit on one.
double residual_by_chance_px(const ViewPair& pair) {
  constexpr double aside_px = 25;
  LogResiduals above, below;
  for (std::size_t at = 0; at < pair.anchor_count(); at += pair.anchor_count() / 24 + 1) {
    const RayView &one = pair.first.at_anchor(at), &other = pair.second.at_anchor(at);
    above.push_back(pair.log_residual(one, other, aside_px));
    below.push_back(pair.log_residual(one, other, -aside_px));
  }
  return std::max(typical_px(above), typical_px(below));
}

double worst_stretch_px(LogResiduals residuals) {
  std::erase_if(residuals, [](double residual) { return std::isnan(residual); });
  const std::size_t length = std::min<std::size_t>(residuals.size(), 6);
  double worst_px = 0;
  for (std::size_t first = 0; first + length <= residuals.size(); ++first) {
    worst_px = std::max(worst_px, typical_px(std::span(residuals).subspan(first, length)));
  }
  return worst_px;
}

// Sound real recordings gain less than 2. Unlabelled dots show less of their gain, since a wrong
// partner is never far.
bool is_other_geometry(const ViewPair& pair, const FreeGeometry& geometry) {
  return geometry.gain > (pair.footage().is_labelled ? 3 : 2) &&
         geometry.given_px > 2 * harmless_residual_px && geometry.least_px() < pair.plausible_px();
}

// A keypoint detector's steady bias looks like a small move of its camera, and does no more harm.
// It is some times the noise, which tracks that were smoothed or generated no longer show.
PairVerdict geometry_verdict(const ViewPair& pair, const FreeGeometry& geometry, double jitter_px) {
  constexpr double worth_a_fit = 6, least_jitter_px = 0.045, keypoint_jitter_px = 0.45;
  const double beyond_any_bias = jitter_px > keypoint_jitter_px ? 25 : 12;
  const double given_px = geometry.given_px, mended_px = geometry.least_px();
  PairVerdict grave{PairFault::geometry, true, given_px, mended_px};
  if (given_px > pair.plausible_px()) return grave;
  if (jitter_px < least_jitter_px) return {};
  if (given_px > std::max(beyond_any_bias * mended_px, 4 * harmless_residual_px)) return grave;
  // The bias of a few keypoints fits some geometry, whatever it is.
  std::set<std::uint32_t> markers;
  for (const RayMatch& match : geometry.matches) markers.insert(match.first.marker);
  if (markers.size() < 4 && (jitter_px > keypoint_jitter_px || given_px < 4 * harmless_residual_px))
    return {};
  // A large shift along the epipolar lines makes only a small residual.
  if (given_px > worth_a_fit * mended_px &&
      least_shift_px({0, 1, pair, geometry}) > 2 * pair.plausible_px()) {
    return grave;
  }
  return {PairFault::geometry, false, given_px, mended_px};
}

// A camera that was knocked during the take: the views fit on one side of that moment, and fit
// another geometry on the other.
std::optional<PairVerdict> find_knock(const ViewPair& pair, const PairEvidence& evidence) {
  const LogResiduals& given = evidence.given;
  constexpr double fewest_anchors = 8, least_ratio = 3;
  double sum = 0, count = 0;
  for (const double residual : given)
    sum += std::isnan(residual) ? 0 : residual, count += !std::isnan(residual);
  double early_sum = 0, early = 0, best_contrast = 0;
  std::size_t split = 0;
  for (std::size_t at = 0; at < given.size(); ++at) {
    if (std::isnan(given[at])) continue;
    early_sum += given[at], ++early;
    if (std::min(early, count - early) < fewest_anchors) continue;
    const double contrast =
        std::pow(early_sum - early * sum / count, 2) / (early * (count - early));
    if (contrast > best_contrast) best_contrast = contrast, split = at + 1;
  }
  const double early_px = typical_px(std::span(given).first(split));
  const double late_px = typical_px(std::span(given).subspan(split));
  if (!(std::abs(std::log(late_px / early_px)) > std::log(least_ratio))) return std::nullopt;
  const std::size_t first = late_px > early_px ? split : 0;
  const std::size_t past = late_px > early_px ? given.size() : split;
  const FreeGeometry geometry = fit_free_geometry(pair, first, past);
  if (!is_other_geometry(pair, geometry) || std::min(early_px, late_px) > 2 * geometry.least_px()) {
    return std::nullopt;
  }
  PairVerdict verdict = geometry_verdict(pair, geometry, evidence.jitter_px);
  if (verdict.fault == PairFault::none) return std::nullopt;
  verdict.frames = {pair.footage().anchors[first], pair.footage().anchors[past - 1]};
  return verdict;
}

std::optional<ClockFit> search_clock(const ViewPair& pair, const PairEvidence& evidence) {
  if (pair.footage().spans.empty()) return std::nullopt;
  const double lengths = double(pair.first.span().count()) / double(pair.second.span().count());
  const bool looks_far_off = evidence.is_implausible ||
                             evidence.given_px > pair.plausible_px() / 2 ||
                             evidence.given_px > 12 * evidence.jitter_px;
  if (std::abs(std::log(lengths)) > 0.03 || (looks_far_off && !evidence.fits_other_geometry)) {
    return find_clock(pair, evidence.given, ClockReach::far);
  }
  std::optional<ClockFit> near = find_clock(pair, evidence.given, ClockReach::near);
  if (!near || near->overall_px < 2 * evidence.jitter_px) return near;
  return find_clock(pair, evidence.given, ClockReach::far);
}

std::optional<PairVerdict> find_timing(const ViewPair& pair, const PairEvidence& evidence) {
  const std::optional<ClockFit> fit = search_clock(pair, evidence);
  if (!fit || (pair.footage().is_labelled && fit->given_px < harmless_residual_px))
    return std::nullopt;
  // A clock of many steps can follow any residual some of the way, and among unlabelled dots any
  // can.
  const bool is_tortuous = fit->clock.steps.size() > 1 && fit->given_px < 3 * fit->mended_px &&
                           !(fit->mended_px < 2.5 * evidence.jitter_px);
  const bool is_chance = fit->mended_px > evidence.chance_px / 8 &&
                         fit->mended_px > std::min(harmless_residual_px, evidence.chance_px / 3);
  if (is_tortuous || is_chance) return std::nullopt;
  // Where all markers move one way, a lag can stand in for a steady bias.
  const FreeGeometry& geometry = evidence.geometry;
  const bool is_throughout = fit->given_px < 2 * evidence.given_px;
  if (is_throughout &&
      ((geometry.gain > 1.5 && fit->overall_px > 1.3 * geometry.least_px()) ||
       (fit->clock.steps.empty() && 1.25 * fit->overall_px > geometry.steady_px))) {
    return std::nullopt;
  }
  const auto is_whole_frames = [&](std::int64_t frame) {
    return std::abs(fit->clock.lag_at(frame)) > 0.75;
  };
  const bool is_grave = std::ranges::any_of(pair.footage().anchors, is_whole_frames);
  if (!is_grave && fit->given_px < 2 * fit->mended_px) return std::nullopt;
  return PairVerdict{PairFault::clock, is_grave, fit->given_px, fit->mended_px, {}, fit};
}

}  // namespace

PairEvidence measure_pair(const ViewPair& pair) {
  constexpr std::size_t least_matches = 16;
  const Footage& footage = pair.footage();
  PairEvidence evidence{.given = pair.log_residuals()};
  evidence.given_px = typical_px(evidence.given);
  const std::size_t match_count = pair.matches().size();
  if (match_count < least_matches) return evidence;
  evidence.is_measured = true;
  const double worst_px = worst_stretch_px(evidence.given);
  if (footage.is_labelled) {
    if (!footage.spans.empty()) evidence.jitter_px = measure_jitter_px(pair, match_count);
    evidence.is_calm = worst_px < std::fmax(harmless_residual_px, 1.8 * evidence.jitter_px);
    evidence.is_implausible =
        evidence.given_px > std::fmax(1.2 * pair.plausible_px(), 2 * evidence.jitter_px);
  } else {
    // Among very many dots any line passes one, and two cameras alone can tell nothing.
    constexpr double too_dense_px = 0.3;
    const double chance_px = evidence.chance_px = residual_by_chance_px(pair);
    evidence.is_calm =
        chance_px < too_dense_px || worst_px < std::min(harmless_residual_px, chance_px / 2);
    evidence.is_implausible = !evidence.is_calm && evidence.given_px > chance_px / 2;
  }
  if (evidence.is_calm && !(evidence.given_px > 1.5 * evidence.jitter_px)) return evidence;
  evidence.geometry = fit_free_geometry(pair, 0, pair.anchor_count());
  evidence.fits_other_geometry = !evidence.is_calm && is_other_geometry(pair, evidence.geometry);
  return evidence;
}

PairVerdict judge_pair(const ViewPair& pair, const PairEvidence& evidence) {
  if (!evidence.is_measured || evidence.is_calm) return {};
  const std::optional<PairVerdict> timing = find_timing(pair, evidence);
  const std::optional<PairVerdict> knock = find_knock(pair, evidence);
  if (timing && !(knock && 1.3 * knock->mended_px < timing->mended_px)) return *timing;
  if (knock) return *knock;
  if (evidence.fits_other_geometry)
    return geometry_verdict(pair, evidence.geometry, evidence.jitter_px);
  // Unlabelled dots also miss where two cameras share no marker.
  if (!evidence.is_implausible || !pair.footage().is_labelled) return {};
  if (evidence.geometry.gain > 2 && evidence.geometry.least_px() < pair.plausible_px()) {
    return geometry_verdict(pair, evidence.geometry, evidence.jitter_px);
  }
  return {PairFault::unexplained, true, evidence.given_px};
}

}  // namespace recto
