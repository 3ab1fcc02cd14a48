#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "kernels/shared/gpu_workspace.hpp"

namespace recto {

struct Gpu {
  int index = 0;
  std::string name;
  std::uint64_t memory_bytes = 0;
  int compute_capability = 0;  // 90 for sm_90.
  int multiprocessors = 0;
};

struct GpuSurvey {
  std::vector<Gpu> gpus;
  std::string why_none;
  int driver_version = 0;  // The newest CUDA that it runs: 13000 for 13.0.
};

[[nodiscard]] GpuSurvey find_gpus();

// True in the programs that are linked with the tests' simulated device.
[[nodiscard]] bool gpus_are_simulated();

// Each call takes a stream of its own, so those of several threads overlap on the card.
class GpuBackend : public Backend {
 public:
  // It goes back to the backend, which must outlive it, with its memory kept for the next user.
  using Lease = std::unique_ptr<GpuWorkspace, std::function<void(GpuWorkspace*)>>;

  bool is_gpu() const final { return true; }

  virtual const Gpu& gpu() const = 0;
  virtual Lease workspace() = 0;
  // Bounds its memory. A call or a lease then waits while so many are under way.
  virtual void limit_workspaces(int count) = 0;

  // The first call starts it.
  virtual bool has_hardware_decoder() = 0;

  // For benchmarks, from one thread: the time that the card spends in the warp and triangulation
  // kernels during `calls`.
  virtual double kernel_seconds(const std::function<void()>& calls) = 0;
  // The host's side is pinned memory.
  virtual double copy_seconds(GpuCopy direction, std::size_t bytes) = 0;
};

[[nodiscard]] std::unique_ptr<GpuBackend> make_cuda_backend(const Gpu& gpu);

// nvJPEG encodes, and drives the hardware decoder. It is loaded when it is first needed.
[[nodiscard]] bool has_nvjpeg();

// "nvJPEG 13.0". Throws DeviceError if the library cannot be loaded.
[[nodiscard]] std::string nvjpeg_version();

struct CodecLoad {
  int threads, batch, rounds;
};

// For benchmarks: the hardware decoder and the encoder alone pass one photo through, over and over.
[[nodiscard]] double nvjpeg_seconds_a_photo(const Gpu& gpu, std::string_view file,
                                            const JpegHeader& header, CodecLoad load);

}  // namespace recto
