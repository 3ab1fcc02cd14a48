#include <cstring>

#include "bench/workloads/workloads.hpp"
#include "examples/plain_jpeg.hpp"
#include "host/base/file.hpp"
#include "host/base/parallel.hpp"
#include "host/io/image/other_codec.hpp"

namespace recto {
namespace {

constexpr double standard_megapixels = 1e-6 * standard_width * standard_height;

void measure_gpu_ceilings(const BenchSetup& setup, GpuBackend& gpu, const std::string& jpeg,
                          Scoreboard& board) {
  const std::size_t bytes = std::size_t(setup.times(256)) << 20;
  const auto copies = [&](GpuCopy direction) {
    return [&gpu, direction, bytes] { return gpu.copy_seconds(direction, bytes); };
  };
  board.add(measure({"card_copy", "ceiling", "Copy on the card, read and written", "GB/s"},
                    2e-9 * double(bytes), setup.times(9), copies(GpuCopy::on_card)));
  board.add(measure({"bus_up", "ceiling", "Bus, to the card", "GB/s"}, 1e-9 * double(bytes),
                    setup.times(5), copies(GpuCopy::to_card)));
  board.add(measure({"bus_down", "ceiling", "Bus, from the card", "GB/s"}, 1e-9 * double(bytes),
                    setup.times(5), copies(GpuCopy::from_card)));
  try {
    if (!gpu.has_hardware_decoder()) return;
    const JpegHeader header = read_jpeg_header(File::open(setup.jpeg)).value();
    const CodecLoad load{setup.times(4), setup.times(14), setup.times(4)};
    board.add(
        measure({"gpu_codec", "ceiling", "nvJPEG's hardware decoder and encoder alone", "Mpx/s"},
                standard_megapixels, setup.times(3),
                [&] { return nvjpeg_seconds_a_photo(gpu.gpu(), jpeg, header, load); }));
  } catch (const DeviceError& error) {
    setup.devices.warnings.emplace_back(error.what());
  }
}

}  // namespace

void measure_ceilings(const BenchSetup& setup, Scoreboard& board) {
  const ImageView photo = setup.photo;
  Image copy(photo.width, photo.height, photo.format);
  constexpr int band_rows = 100;
  const Timed copy_all = by_the_clock([&] {
    for_each_in_parallel(photo.height / band_rows, [&](int band) {
      const int y = band * band_rows;
      std::memcpy(copy.view().row(y), photo.row(y), band_rows * photo.stride);
    });
  });
  copy_all();  // The first touch of each page is not timed.
  board.add(measure({"memory_copy", "ceiling", "Memory copy, read and written", "GB/s"},
                    2e-9 * double(photo.stride) * photo.height, setup.times(15), copy_all));

  const std::string jpeg = read_file(setup.jpeg);
  const int count = setup.times(2 * setup.devices.threads);
  const Timed transcode_all = by_the_clock([&] {
    for_each_in_parallel(count, [&](int) { static_cast<void>(transcode_plainly(jpeg, 92)); });
  });
  board.add(measure({"codec", "ceiling", "libjpeg-turbo alone, decoding and encoding", "Mpx/s"},
                    count * standard_megapixels, setup.times(3), transcode_all));

  if (GpuBackend* gpu = setup.gpu()) measure_gpu_ceilings(setup, *gpu, jpeg, board);
}

}  // namespace recto
