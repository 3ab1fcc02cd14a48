#include "pipeline/takes/first_pixel.hpp"

#include <algorithm>

#include "host/markers/common_shift.hpp"
#include "kernels/cpu/cpu_backend.hpp"
#include "pipeline/results/take_result.hpp"

namespace recto {
namespace {

bool has_lenses(const Take& take) { return std::ranges::all_of(*take.cameras, &Camera::has_lens); }

int first_pixel_of_cameras(const Take& take) {
  return take.settings.first_pixel_of_cameras.value_or(
      has_lenses(take) ? 0 : take.sources[0].first_pixel);
}

void move_pixels_of_cameras(Take& take, const Eigen::Vector2d& by_px) {
  std::vector<Camera> cameras = *take.cameras;
  for (Camera& camera : cameras) {
    if (camera.has_lens) {
      camera.lens.cx += by_px.x(), camera.lens.cy += by_px.y();
    } else {
      camera.camera_from_world.topRows<2>() += by_px * camera.camera_from_world.row(2);
    }
  }
  take.cameras = std::make_shared<const std::vector<Camera>>(std::move(cameras));
}

// Errors of calibration also favour some shift, so a convention is overruled only by a whole pixel
// that explains much of the residuals.
int shift_beyond_doubt(const CommonShift& fit) {
  for (const int steps : {-1, 1}) {
    if (std::abs(fit.steps - steps) < 0.3 && fit.sigma < 0.15 && fit.explained_share > 0.3) {
      return steps;
    }
  }
  return 0;
}

// Between two conventions that are both in use, odds of about seven to one decide.
bool favours(const CommonShift& fit, int steps) {
  const double gain = fit.steps * fit.steps - (fit.steps - steps) * (fit.steps - steps);
  return std::abs(fit.steps - steps) < 0.5 && gain > 4 * fit.sigma * fit.sigma;
}

// The whole pixels that remain to be subtracted from the observations.
int remaining_shift(const Take& take, const CommonShift& fit, std::vector<std::string>& warnings) {
  constexpr double settled_sigma = 0.25, noise_that_hides_a_pixel = 0.5;
  const ObservationSource& source = take.sources[0];
  if (take.settings.recording.first_pixel || !has_lenses(take) ||
      pixel_convention_of(source).is_certain) {
    return shift_beyond_doubt(fit);
  }
  const int other = source.first_pixel == 1 ? -1 : 1;
  if (favours(fit, other)) return other;
  if (!(fit.sigma < settled_sigma) && fit.noise_px < noise_that_hides_a_pixel) {
    warnings.push_back(
        "such a table may count pixels from 1, as DLTdv does, or from 0, and these cameras cannot "
        "tell which. It is read with first_pixel = " +
        std::to_string(source.first_pixel) + ": state that key in the take.");
  }
  return 0;
}

}  // namespace

void apply_usual_first_pixels(Take& take) {
  for (ObservationSource& source : take.sources) {
    if (take.images) break;
    source.first_pixel =
        take.settings.recording.first_pixel.value_or(pixel_convention_of(source).first_pixel);
  }
  move_pixels_of_cameras(take, Eigen::Vector2d::Constant(-first_pixel_of_cameras(take)));
}

void fit_first_pixel(Take& take, const Recording& recording, Findings& findings) {
  const TakeSettings& settings = take.settings;
  const Eigen::Vector2d step_px =
      settings.videos.pixel_scale *
      Eigen::Vector2d(1, settings.recording.y_from_bottom == true ? -1 : 1);
  const bool is_stated = settings.recording.first_pixel && settings.first_pixel_of_cameras;
  std::optional<CommonShift> fit;
  if (!is_stated && !recording.is_unlabelled()) {
    fit = fit_common_shift(
        *make_cpu_backend(), *take.cameras,
        group_by_label(recording.sample.observations(), take, recording).sightings, step_px);
  }
  const int remaining = fit ? remaining_shift(take, *fit, findings.warnings) : 0;
  findings.result.edit<TakeResult>().pixel_shift =
      first_pixel_of_cameras(take) - take.sources[0].first_pixel - remaining;
  if (remaining != 0) move_pixels_of_cameras(take, remaining * step_px);
}

}  // namespace recto
