// Kernels on data that is in memory already. On a GPU the time is the card's own, unless a row's
// name says otherwise.
#include "bench/workloads/workloads.hpp"
#include "host/io/image/photo_reader.hpp"
#include "kernels/shared/warp.hpp"
#include "pipeline/run/codec_trial.hpp"

namespace recto {
namespace {

void measure_warp(const BenchSetup& setup, Scoreboard& board, const char* id, const char* name,
                  ImageView photo, const SpeedJob& job, Filter filter = Filter::cubic) {
  Image result(job.width, job.height, photo.format);
  const WarpTile tile{mapping_of(job), filter, result.view()};
  const Timed warp = in_kernels(setup, [&] {
    setup.backend().warp({photo, 0, 0, photo.width, photo.height}, tile);
  });
  if (!setup.rehearses) warp();  // The first touch of each page is not timed.
  const Measurement row =
      measure({id, "kernel", name, "Mpx/s"}, 1e-6 * job.width * job.height, setup.times(5), warp);
  require_right(shows_photo(result.view(), photo, job.corners), row);
  const double read_pixels = covered_pixels(job) / job.width / job.height;
  board.add(row, copy_ceiling(setup), 1e-3 * (1 + read_pixels) * photo.format.pixel_bytes());
}

// The processes check its pixels.
void measure_decoder(const BenchSetup& setup, GpuBackend& gpu, Scoreboard& board) {
  const Timed decode = [&] {
    return 1 / photos_a_second(gpu, GpuDecoder::kernels, setup.jpeg, setup.times(8),
                               setup.rehearses ? 0 : 0.2);
  };
  const Measurement row =
      measure({"decode", "kernel", "JPEG decoding by kernels, from the file", "photos/s"}, 1,
              setup.times(5), decode);
  require_right(row.rate > 0, row);
  board.add(row, "bus_up", 1e-9 * double(std::filesystem::file_size(setup.jpeg)));
}

}  // namespace

Timed in_kernels(const BenchSetup& setup, const std::function<void()>& calls) {
  GpuBackend* gpu = setup.gpu();
  if (gpu == nullptr) return by_the_clock(calls);
  return [gpu, calls] { return gpu->kernel_seconds(calls); };
}

const char* copy_ceiling(const BenchSetup& setup) {
  return setup.gpu() != nullptr ? "card_copy" : "memory_copy";
}

void measure_kernels(const BenchSetup& setup, Scoreboard& board) {
  if (GpuBackend* gpu = setup.gpu()) measure_decoder(setup, *gpu, board);
  const ImageView rgb = setup.photo;
  const std::array<Image, 3> planes = open_photo(setup.jpeg)->read_planes();
  measure_warp(setup, board, "warp_plane", "Warp, one plane, cubic", planes[0].view(),
               standard_job);
  measure_warp(setup, board, "warp_cubic", "Warp, RGB, cubic", rgb, standard_job);
  measure_warp(setup, board, "warp_linear", "Warp, RGB, linear", rgb, standard_job, Filter::linear);
  measure_warp(setup, board, "warp_turn", "Warp, RGB, turned 45 degrees", rgb, turned_job);
  measure_warp(setup, board, "warp_scale", "Warp, RGB, shrunk to 0.7", rgb, scaled_job);
  measure_warp(setup, board, "warp_shrink", "Warp, RGB, shrunk to 0.3", rgb, shrunk_job);
  measure_markers(setup, board);
  measure_descriptor_search(setup, board);
  measure_sweep(setup, board);
}

}  // namespace recto
