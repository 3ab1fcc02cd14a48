#include "host/calibration/calibrate.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>

#include "host/calibration/chain.hpp"
#include "host/calibration/diagnosis.hpp"
#include "host/calibration/readings.hpp"
#include "host/calibration/settling.hpp"
#include "host/calibration/uncertainty.hpp"

namespace recto::calibration {
namespace {

// More add time and memory, but no accuracy that real lenses could keep.
constexpr std::size_t most_dots_adjusted = 150'000;

RigFit blank_rig(std::vector<Camera> cameras) {
  RigFit rig{std::move(cameras)};
  for (Camera& camera : rig.cameras) {
    rig.solved_terms.push_back(camera.has_lens ? LensTerms() : main_terms);
    if (!camera.has_lens) reset_lens(camera, 1);
    camera.camera_from_world = Pose::Identity();
    camera.has_lens = true, camera.has_pose = false;
  }
  return rig;
}

// Holds all terms but these at the values of a plain lens.
void restrict_lenses(RigFit& fit, LensTerms terms) {
  fit.solve_terms(terms);
  for (std::size_t index = 0; index < fit.cameras.size(); ++index) {
    if (fit.solved_terms[index].none()) continue;
    Camera& camera = fit.cameras[index];
    const LensScale scale(camera.width_px, camera.height_px);
    camera.lens = with_fold_limit(scale.restricted(camera.lens, terms));
  }
}

// Solves just these terms, with the dots that were chosen under the richer lenses.
void simplify_lenses(const Target& target, RigFit& fit, LensTerms terms) {
  const bool holds_more = std::ranges::any_of(
      fit.solved_terms, [&](const LensTerms& solved) { return (solved & ~terms).any(); });
  restrict_lenses(fit, terms);
  if (holds_more) adjust(target, fit, 50 * fit.noise_px);
}

// Each round lets a lens reach dots further out, so it goes on for as long as it wins some.
void settle_fully(const Recording& recording, RigFit& fit, int per_pair) {
  const auto dots_used = [&] {
    return std::transform_reduce(fit.placements.begin(), fit.placements.end(), 0.0, std::plus(),
                                 [](const Placement& placement) { return placement.dots.size(); });
  };
  const std::vector<int> frames = sample_frames(recording, fit.cameras, per_pair);
  double used = 0;
  for (int round = 0; round < 8; ++round) {
    settle(recording, fit, search_within_noise(recording.target, fit), frames, 1e-4);
    const double before = std::exchange(used, dots_used());
    if (used < 1.001 * before + 1) break;
  }
}

// Dots whose y counts from the bottom show a mirrored world, which fits as well as the true one but
// for the lenses' small asymmetries.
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

}  // namespace

Calibration calibrate(Recording recording, std::vector<Camera> cameras,
                      const CalibrationSettings& settings) {
  Calibration result{.recording = std::move(recording), .fit = blank_rig(std::move(cameras))};
  const Target& target = result.recording.target;
  RigFit& fit = result.fit;
  result.still_dots = drop_still_dots(result.recording);
  add_readings(result.recording);
  result.resting_frames = drop_resting_frames(result.recording);

  (target.shape == Target::Shape::wand ? chain_by_wand : chain_by_board)(result.recording, fit);
  require_every_camera(result.recording, fit);
  settings.on_progress(0.3);

  const int most_frames = int(most_dots_adjusted / fit.cameras.size() / target.markers.size());
  simplify_lenses(target, fit, settings.allowed_terms | focal_term);
  settle_fully(result.recording, fit, std::min(most_frames, 200));
  settings.on_progress(0.5);
  const std::vector<int> frames = sample_frames(result.recording, fit.cameras, most_frames);
  settle(result.recording, fit, search_within_noise(target, fit), frames, 1e-4);
  require_every_camera(result.recording, fit);

  const std::optional<Eigen::MatrixXd> covariance = camera_covariance(target, fit);
  if (!covariance) throw undetermined_error(target, fit);
  for (int camera = 0; camera < std::ssize(fit.cameras); ++camera) {
    const int focal = lens_term_count * camera;
    result.focal_sigmas_px.push_back(fit.cameras[camera].lens.fx *
                                     std::sqrt((*covariance)(focal, focal)));
  }
  result.distance_sigma = worst_distance_sigma(fit, *covariance);
  require_firm_result(result);
  settings.on_progress(0.7);

  simplify_lenses(target, fit, supported_terms(fit, *covariance));
  settle(result.recording, fit, search_within_noise(target, fit), frames, 1e-6);
  result.looks_flipped = fits_better_flipped(target, fit);
  std::vector<int> every_frame(result.recording.frames.size());
  std::iota(every_frame.begin(), every_frame.end(), 0);
  fit.placements =
      place_in_frames(search_within_noise(target, fit), result.recording.frames, every_frame);
  return result;
}

}  // namespace recto::calibration
