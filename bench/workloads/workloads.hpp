// What `recto bench` measures. Each result is checked before its time is reported.
#pragma once

#include <array>
#include <filesystem>

#include "bench/workloads/measurement.hpp"
#include "examples/standard_job.hpp"
#include "kernels/cuda/cuda_backend.hpp"
#include "pipeline/run/devices.hpp"

namespace recto {

struct BenchSetup {
  Devices& devices;
  std::vector<std::string> device_options;  // For the processes that are timed.
  bool rehearses;
  std::filesystem::path folder;
  std::filesystem::path jpeg;  // The standard photo.
  ImageView photo;             // Its pixels.

  Backend& backend() const {
    return devices.cards.empty() ? *devices.cpu : *devices.cards[0].backend;
  }
  // Null on the CPU.
  GpuBackend* gpu() const { return dynamic_cast<GpuBackend*>(&backend()); }
  // Of runs, or of photos.
  int times(int wanted) const { return rehearses ? 1 : wanted; }
};

// On a GPU, the card's own time for the kernels that `calls` starts.
[[nodiscard]] Timed in_kernels(const BenchSetup& setup, const std::function<void()>& calls);
// The id of the row that bounds a kernel.
[[nodiscard]] const char* copy_ceiling(const BenchSetup& setup);

void measure_ceilings(const BenchSetup& setup, Scoreboard& board);
void measure_kernels(const BenchSetup& setup, Scoreboard& board);
void measure_markers(const BenchSetup& setup, Scoreboard& board);
void measure_descriptor_search(const BenchSetup& setup, Scoreboard& board);
void measure_sweep(const BenchSetup& setup, Scoreboard& board);
void measure_processes(const BenchSetup& setup, Scoreboard& board);

// Whether `result` shows the photo between those corners, to within a pixel.
[[nodiscard]] bool shows_photo(ImageView result, ImageView photo, const Corners& corners);

}  // namespace recto
