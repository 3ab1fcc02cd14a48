// Calibrates generated rigs from 5,000 frames of a wand, with 0.2 px of noise and 5% wrong dots,
// and prints the time and the errors.
//
//   bench_calibration
#include <fmt/core.h>

#include <chrono>

#include "examples/markers/synthetic_recording.hpp"
#include "host/calibration/quality.hpp"
#include "kernels/cpu/cpu_backend.hpp"

namespace recto::calibration {
namespace {

struct WandCase {
  int cameras;
  std::vector<double> positions{0, 0.16, 0.5};
  bool is_labelled = true, has_lenses = false;
};

void measure_wand(const WandCase& wand) {
  const std::vector<Camera> truth = with_varied_lenses(make_camera_ring({.cameras = wand.cameras}));
  Recording recording =
      record_target(make_wand(wand.positions), truth, wave_through({0, 0, 1}, {4, 4, 2.2}, 5000),
                    {.noise_px = 0.2, .wrong_share = 0.05});
  if (!wand.is_labelled) recording = without_labels(recording, truth, 1, 1);

  const auto start = std::chrono::steady_clock::now();
  const Calibration solved = calibrate(recording, wand.has_lenses ? truth : sizes_of(truth));
  const CalibrationQuality quality = measure_quality(*make_cpu_backend(), solved);
  const std::chrono::duration<double> taken = std::chrono::steady_clock::now() - start;

  fmt::print(
      "{:2} cameras, {} {} markers, lenses {}: {:.1f} s, RMS {:.3f} px, noise {:.3f} px, "
      "distances within {:.4f}%\n",
      wand.cameras, wand.positions.size(), wand.is_labelled ? "labelled" : "unlabelled",
      wand.has_lenses ? "known" : "unknown", taken.count(), quality.rms_px, solved.fit.noise_px,
      100 * worst_distance_error(solved.fit.cameras, truth));
}

}  // namespace
}  // namespace recto::calibration

int main() try {
  using recto::calibration::measure_wand;
  for (const int cameras : {2, 4, 8, 32}) measure_wand({cameras});
  measure_wand({.cameras = 8, .positions = {0, 0.5}});
  measure_wand({.cameras = 8, .is_labelled = false});
  measure_wand({.cameras = 2, .is_labelled = false, .has_lenses = true});
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
