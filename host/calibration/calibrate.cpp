#include "host/calibration/calibrate.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>

#include "host/base/parallel.hpp"
#include "host/calibration/background.hpp"
#include "host/calibration/chain.hpp"
#include "host/calibration/diagnosis.hpp"
#include "host/calibration/lens_choice.hpp"
#include "host/calibration/readings.hpp"
#include "host/calibration/scene.hpp"
#include "host/calibration/settling.hpp"
#include "host/calibration/timing/clock_checks.hpp"
#include "host/calibration/timing/fine_clocks.hpp"
#include "host/calibration/timing/rough_clocks.hpp"
#include "host/calibration/uncertainty.hpp"

namespace recto::calibration {
namespace {

// More add time and memory, but no accuracy that real lenses could keep.
constexpr std::size_t most_dots_adjusted = 150'000;
constexpr int frames_while_settling = 200;  // For each pair of cameras.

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

std::vector<int> every_frame(const Recording& recording) {
  std::vector<int> frames(recording.frames.size());
  std::iota(frames.begin(), frames.end(), 0);
  return frames;
}

class Calibrator {
 public:
  Calibrator(const Timeline& timeline, const RigFit& blank, const CalibrationSettings& settings,
             std::span<const CameraClock> given)
      : timeline_(timeline),
        target_(timeline.as_recorded().target),
        settings_(settings),
        given_(given),
        most_frames_(int(most_dots_adjusted / blank.cameras.size() / target_.markers.size())),
        result_{.fit = blank} {}

  Calibration run(std::vector<CameraClock> clocks) && {
    set_clocks(std::move(clocks));
    (target_.shape == Target::Shape::wand ? chain_by_wand : chain_by_board)(recording_, fit_);
    require_every_camera(recording_, fit_);
    settings_.on_progress(0.3);

    simplify_lenses(target_, fit_, settings_.allowed_terms);
    settle_fully();
    if (!settings_.given_lens_sigmas.empty())
      result_.looks_flipped = fits_better_flipped(target_, fit_);
    if (release_given_lenses(fit_, settings_.given_lens_sigmas, settings_.allowed_terms))
      settle_fully();
    if (settings_.syncs) synchronise();
    if (!settings_.background.empty()) add_background();
    settings_.on_progress(0.5);
    const std::vector<int> frames = sample_frames(recording_, fit_.cameras, most_frames_);
    settle_on(frames, 1e-4);
    require_every_camera(recording_, fit_);
    assess_lenses(result_);
    settings_.on_progress(0.7);

    settle_on(frames, 1e-6);
    result_.looks_flipped |= fits_better_flipped(target_, fit_);
    fit_.placements = place_in_frames(search_within_noise(target_, fit_), recording_.frames,
                                      every_frame(recording_));
    leave_out(result_, frames);
    return std::move(result_);
  }

 private:
  void set_clocks(std::vector<CameraClock> clocks) {
    result_.clocks = std::move(clocks);
    recording_ = timeline_.resampled(result_.clocks);
    result_.resting_frames = drop_resting_frames(recording_);
  }

  void settle_on(std::span<const int> frames, double least_gain) {
    settle(recording_, fit_, search_within_noise(target_, fit_), frames, least_gain);
  }

  // Each round lets a lens reach dots further out, so it goes on for as long as it wins some.
  void settle_fully() {
    const auto dots_used = [&] {
      double dots = 0;
      for (const Placement& placement : fit_.placements) dots += double(placement.dots.size());
      for (const PlacedPoint& point : fit_.points)
        dots += fit_.point_weight * double(point.dots.size());
      return dots;
    };
    const std::vector<int> frames =
        sample_frames(recording_, fit_.cameras, std::min(most_frames_, frames_while_settling));
    double used = 0;
    for (int round = 0; round < 8; ++round) {
      settle_on(frames, 1e-4);
      const double before = std::exchange(used, dots_used());
      if (used < 1.001 * before + 1) break;
    }
  }

  // Returns by how many frames the clocks changed.
  double change_clocks(std::vector<CameraClock> clocks) {
    if (clocks == result_.clocks) return 0;
    double change = 0;
    for (std::size_t camera = 0; camera < clocks.size(); ++camera) {
      for (const Frame* frame : {&recording_.frames.front(), &recording_.frames.back()}) {
        change = std::max(change, std::abs(clocks[camera].lag_at(frame->number) -
                                           result_.clocks[camera].lag_at(frame->number)));
      }
    }
    set_clocks(std::move(clocks));
    settle_fully();
    require_every_camera(recording_, fit_);
    return change;
  }

  void adjust_clocks() {
    constexpr double settled_frames = 0.003;
    for (int round = 0; round < 8; ++round) {
      if (change_clocks(adjusted_clocks(recording_, fit_, result_.clocks, given_)) < settled_frames)
        return;
    }
  }

  void review() {
    std::vector<CameraClock> reviewed =
        review_clocks(timeline_, fit_.cameras, result_.clocks, given_);
    // The adjustment knows all else better.
    for (std::size_t camera = 0; camera < reviewed.size(); ++camera) {
      if (reviewed[camera].steps == result_.clocks[camera].steps)
        reviewed[camera] = result_.clocks[camera];
    }
    if (reviewed == result_.clocks) return;
    Calibration before = result_;
    try {
      change_clocks(std::move(reviewed)), adjust_clocks();
      if (fits_better(result_, before)) return;
    } catch (const Error&) {
      // The rigid target refutes those clocks.
    }
    result_ = std::move(before);
  }

  // Far from the wand a lens is a guess, so at first even points that miss widely must draw it.
  void add_background() {
    constexpr double wide_gate_in_diagonals = 0.01;
    recording_.background = matched_points(settings_.background, fit_, result_.clocks);
    place_background(recording_.background, fit_,
                     search_widely(target_, fit_, wide_gate_in_diagonals).gate_px);
    adjust(target_, fit_, 3 * soft_limit_of(target_, fit_));
    settle_fully();
  }

  void synchronise() {
    int timed = 0;
    for (int camera = 0; camera < std::ssize(fit_.cameras); ++camera)
      timed += timeline_.is_continuous(camera);
    if (timed < 2) return;
    adjust_clocks();
    review();
    if (!shows_jitter(recording_, fit_)) return;
    for (int round = 0; round <= 6; ++round) {
      if (round > 0) {
        adjust_jitter(recording_, fit_, result_.clocks);
        set_clocks(result_.clocks);
      }
      settle_on(sample_frames(recording_, fit_.cameras, most_frames_), 1e-3);
    }
  }

  const Timeline& timeline_;
  const Target& target_;
  const CalibrationSettings& settings_;
  std::span<const CameraClock> given_;
  int most_frames_;
  Calibration result_;
  Recording& recording_ = result_.recording;
  RigFit& fit_ = result_.fit;
};

std::vector<CameraClock> given_clocks(const Timeline& timeline, std::span<const Camera> cameras,
                                      std::span<const double> offsets) {
  const std::vector<Frame>& frames = timeline.as_recorded().frames;
  std::vector<CameraClock> clocks(
      cameras.size(),
      {.origin = frames.empty() ? 0 : std::midpoint(frames.front().number, frames.back().number)});
  for (int camera = 0; camera < std::ssize(offsets); ++camera) {
    clocks[camera].offset = offsets[camera];
    if (offsets[camera] == std::round(offsets[camera]) || timeline.is_continuous(camera)) continue;
    throw Error(fmt::format("camera \"{}\" cannot be moved by part of a frame, since its frames "
                            "show no continuous motion",
                            cameras[camera].name),
                "Give it a whole number in `frame_offsets`.");
  }
  return clocks;
}

Calibration calibrate_by_scene(const Recording& clicked, RigFit blank,
                               const CalibrationSettings& settings) {
  Calibration result{.recording = frame_for_each_point(clicked), .fit = std::move(blank)};
  RigFit& fit = result.fit;
  result.clocks.resize(fit.cameras.size());
  resect_cameras(result.recording, fit, settings.allowed_terms);
  release_given_lenses(fit, settings.given_lens_sigmas, settings.allowed_terms);
  adjust(clicked.target, fit, soft_limit_of(clicked.target, fit));
  assess_lenses(result);
  leave_out(result, every_frame(result.recording));
  return result;
}

}  // namespace

Calibration calibrate(Recording recording, std::vector<Camera> cameras,
                      const CalibrationSettings& settings) {
  const RigFit blank = blank_rig(std::move(cameras));
  if (recording.target.shape == Target::Shape::scene)
    return calibrate_by_scene(recording, blank, settings);
  const int still_dots = drop_still_dots(recording);
  recording.background = labelled_points(settings.background);
  const Timeline timeline(std::move(recording), int(blank.cameras.size()));
  const std::vector<CameraClock> given =
      given_clocks(timeline, blank.cameras, settings.frame_offsets);
  const auto solved_from = [&](const std::vector<CameraClock>& clocks) {
    Calibration result = Calibrator(timeline, blank, settings, given).run(clocks);
    result.still_dots = still_dots;
    return result;
  };
  const std::vector<CameraClock> found =
      settings.syncs ? search_clocks(timeline, blank.cameras, given) : given;
  try {
    if (found != given) {
      Calibration result = solved_from(found);
      if (bears_out_clocks(result, given)) return result;
    }
  } catch (const Error&) {
    // The rigid target refutes those clocks, or the fault is another and shows again.
  }
  return solved_from(given);
}

std::vector<Calibration> calibrate_lenses(const Recording& recording,
                                          std::span<const Camera> cameras,
                                          LensTerms allowed_terms) {
  std::vector<Calibration> lenses(cameras.size());
  for_each_in_parallel(int(cameras.size()), [&](int camera) {
    Recording own{recording.target};
    for (const Frame& frame : recording.frames) {
      const View* view = frame.view_of(camera);
      if (!view) continue;
      own.frames.push_back({frame.number});
      for (const Dot& dot : view->dots) own.frames.back().add({0, dot.marker, dot.px});
    }
    const std::string lens =
        fmt::format("the lens of camera \"{}\" cannot be found", cameras[camera].name);
    if (own.frames.empty()) {
      throw Error(lens + ": the board is in none of its own views",
                  "Record the board for it, or use `exclude` in [calibration].");
    }
    try {
      lenses[camera] = calibrate(std::move(own), {cameras[camera]}, {allowed_terms});
    } catch (const Error& error) {
      throw Error(fmt::format("{}: {}", lens, error.problem()), error.remedy());
    }
  });
  return lenses;
}

}  // namespace recto::calibration
