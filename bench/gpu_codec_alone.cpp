// The ceiling of the standard photo job on a GPU: nvJPEG's hardware decoder and its encoder, from
// memory to memory, at the best of several settings. Prints the seconds that so many photos would
// take.
//
//   bench_gpu_codec_alone OUTPUT_FOLDER PHOTO.jpg...
#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "host/base/file.hpp"
#include "host/io/image/other_codec.hpp"
#include "kernels/cuda/cuda_backend.hpp"

int main(int count, char** arguments) try {
  using namespace recto;
  if (count < 3) throw std::invalid_argument("give OUTPUT_FOLDER PHOTO.jpg...");
  const GpuSurvey survey = find_gpus();
  if (survey.gpus.empty()) throw DeviceError(survey.why_none);
  const std::string jpeg = read_file(arguments[2]);
  const JpegHeader header = read_jpeg_header(File::open(arguments[2])).value();
  if (gpus_are_simulated()) {
    static_cast<void>(nvjpeg_seconds_a_photo(survey.gpus[0], jpeg, header, {1, 2, 1}));
    fmt::print("rehearsed\n");
    return 0;
  }
  double best = INFINITY;
  for (const auto& [threads, batch] :
       {std::pair{1, 28}, {2, 14}, {4, 14}, {4, 28}, {8, 7}, {8, 14}}) {
    const double seconds = nvjpeg_seconds_a_photo(survey.gpus[0], jpeg, header,
                                                  {threads, batch, 1 + 200 / (threads * batch)});
    fmt::print(stderr, "nvJPEG, {} threads, batches of {}: {:.1f} photos/s\n", threads, batch,
               1 / seconds);
    best = std::min(best, seconds);
  }
  fmt::print("{}\n", best * (count - 2));
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
