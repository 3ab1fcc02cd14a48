// Stands in for the CUDA backend in a build without nvcc.
#include "kernels/cuda/cuda_backend.hpp"

namespace recto {

GpuSurvey find_gpus() { return {.why_none = "this build is CPU-only: it was made without nvcc"}; }

bool gpus_are_simulated() { return false; }

std::unique_ptr<GpuBackend> make_cuda_backend(const Gpu&) {
  throw DeviceError(find_gpus().why_none);
}

}  // namespace recto
