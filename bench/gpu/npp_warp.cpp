// recto's warp kernel against NPP's nppiWarpPerspective, on the standard job's 24 MP RGB photo.
// Both are timed on the card, without copies. For the linear filter, recto reads a texture of four
// bytes a pixel, and the pass that makes it is not timed.
//
//   bench_npp_warp
#include <fmt/core.h>
#include <nppi_geometry_transforms.h>

#include <algorithm>
#include <cstdlib>

#include "bench/workloads/workloads.hpp"
#include "kernels/cuda/bus.hpp"

namespace recto {
namespace {

NppStreamContext npp_context(const Stream& stream) {
  cudaDeviceProp card{};
  check_cuda(cudaGetDeviceProperties(&card, 0), "starting");
  return {.hStream = stream.get(),
          .nCudaDeviceId = 0,
          .nMultiProcessorCount = card.multiProcessorCount,
          .nMaxThreadsPerMultiProcessor = card.maxThreadsPerMultiProcessor,
          .nMaxThreadsPerBlock = card.maxThreadsPerBlock,
          .nSharedMemPerBlock = card.sharedMemPerBlock,
          .nCudaDevAttrComputeCapabilityMajor = card.major,
          .nCudaDevAttrComputeCapabilityMinor = card.minor,
          .nStreamFlags = cudaStreamNonBlocking};
}

Measurement measure_npp(ImageView photo, const WarpTile& tile) {
  CardMemory memory;
  Bus bus;
  const ImageView source = bus.upload(photo, memory);
  const MutableImageView& result = tile.pixels;
  const MutableImageView on_card = memory.image(result.width, result.height, result.format);
  const NppStreamContext context = npp_context(bus.stream());
  double photo_from_output[3][3];
  for (int i = 0; i < 9; ++i) photo_from_output[i / 3][i % 3] = tile.mapping.homography[i];

  Event before(cudaEventDefault), after(cudaEventDefault);
  const Measurement row = measure({.name = "NPP"}, 1, 21, [&] {
    before.record(bus.stream());
    // "Back" takes the same matrix as recto does.
    const NppStatus status = nppiWarpPerspectiveBack_8u_C3R_Ctx(
        source.data, {source.width, source.height}, int(source.stride),
        {0, 0, source.width, source.height}, on_card.data, int(on_card.stride),
        {0, 0, result.width, result.height}, photo_from_output,
        tile.filter == Filter::cubic ? NPPI_INTER_CUBIC : NPPI_INTER_LINEAR, context);
    if (status < NPP_SUCCESS) throw DeviceError(fmt::format("NPP's status is {}", int(status)));
    after.record(bus.stream());
    return after.seconds_since(before);
  });
  bus.download(on_card, result);
  bus.finish();
  return row;
}

void compare_with_npp() {
  const GpuSurvey survey = find_gpus();
  if (survey.gpus.empty()) throw DeviceError(survey.why_none);
  const std::unique_ptr<GpuBackend> backend = make_cuda_backend(survey.gpus[0]);
  const Image photo = standard_photo();
  for (const Filter filter : {Filter::cubic, Filter::linear}) {
    const auto milliseconds = [&](const std::function<Measurement(const WarpTile&)>& warp) {
      Image result(standard_job.width, standard_job.height, photo.format());
      const Measurement row = warp({mapping_of(standard_job), filter, result.view()});
      require_right(shows_photo(result.view(), photo.view(), standard_job.corners), row);
      return 1000 / row.rate;
    };
    const double ours = milliseconds([&](const WarpTile& tile) {
      return measure({.name = "recto"}, 1, 21, [&] {
        return backend->kernel_seconds([&] {
          backend->warp({photo.view(), 0, 0, photo.width(), photo.height()}, tile);
        });
      });
    });
    const double theirs =
        milliseconds([&](const WarpTile& tile) { return measure_npp(photo.view(), tile); });
    fmt::print("{:7} recto {:.3f} ms, NPP {:.3f} ms: {:.2f} times as fast\n",
               filter == Filter::cubic ? "cubic" : "linear", ours, theirs, theirs / ours);
  }
}

}  // namespace
}  // namespace recto

int main() try { recto::compare_with_npp(); } catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
