#include <chrono>
#include <future>
#include <vector>

#include "kernels/cuda/cuda_backend.hpp"
#include "kernels/cuda/jpeg/kernel_decoder.hpp"
#include "kernels/cuda/nvjpeg/codecs.hpp"

namespace recto {
namespace {

class CodecLoop {
 public:
  CodecLoop(std::string_view file, const JpegHeader& header, int batch) : chroma_(header.chroma()) {
    const std::span bytes(reinterpret_cast<const std::uint8_t*>(file.data()), file.size());
    if (!decoder_ || !decoder_->reads(bytes)) {
      throw DeviceError("this GPU has no hardware decoder for the photo");
    }
    planes_.resize(batch);
    for (std::vector<ImageView>& planes : planes_) {
      planes = new_planes(header, memory_);
      tasks_.push_back({bytes, planes});
    }
  }

  void run(int gpu, int rounds) {
    use_gpu(gpu);
    for (int round = 0; round < rounds; ++round) {
      decoder_->decode(tasks_);
      for (const HardwareTask& task : tasks_) encoder_->encode(task.planes, chroma_, 92);
    }
  }

 private:
  ChromaStep chroma_;
  CardMemory memory_;
  Bus bus_;
  std::vector<std::vector<ImageView>> planes_;
  std::vector<HardwareTask> tasks_;
  std::unique_ptr<HardwareDecoder> decoder_ = make_hardware_decoder();
  std::unique_ptr<PlaneEncoder> encoder_ = make_plane_encoder(bus_);
};

}  // namespace

double nvjpeg_seconds_a_photo(const Gpu& gpu, std::string_view file, const JpegHeader& header,
                              CodecLoad load) {
  use_gpu(gpu.index);
  std::vector<std::unique_ptr<CodecLoop>> loops(load.threads);
  for (auto& loop : loops) loop = std::make_unique<CodecLoop>(file, header, load.batch);
  const auto run_all = [&](int rounds) {
    std::vector<std::future<void>> running;
    running.reserve(loops.size());
    for (const auto& loop : loops) {
      running.push_back(
          std::async(std::launch::async, &CodecLoop::run, loop.get(), gpu.index, rounds));
    }
    for (std::future<void>& thread : running) thread.get();
  };
  run_all(1);  // The first batch allocates.
  const auto started = std::chrono::steady_clock::now();
  run_all(load.rounds);
  const std::chrono::duration<double> taken = std::chrono::steady_clock::now() - started;
  return taken.count() / (load.rounds * load.threads * load.batch);
}

}  // namespace recto
