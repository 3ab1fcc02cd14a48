#include "kernels/cuda/bus.hpp"

#include <algorithm>
#include <cstring>

namespace recto {
namespace {

constexpr std::size_t stage_bytes = std::size_t{4} << 20, stage_alignment = 256;

}  // namespace

ImageView Bus::upload(ImageView image, CardMemory& memory) {
  const MutableImageView on_card = memory.image(image.width, image.height, image.format);
  copy_rows(cudaMemcpyHostToDevice, Rows(on_card.data, on_card.stride),
            Rows(image.data, image.stride), image.row_bytes(), image.height);
  return on_card;
}

ImageView Bus::copy(ImageView on_card, CardMemory& memory) {
  const MutableImageView to = memory.image(on_card.width, on_card.height, on_card.format);
  check_cuda(cudaMemcpy2DAsync(to.data, to.stride, on_card.data, on_card.stride, to.row_bytes(),
                               to.height, cudaMemcpyDeviceToDevice, stream_.get()),
             "copying");
  return to;
}

void Bus::download(ImageView on_card, MutableImageView image) {
  copy_rows(cudaMemcpyDeviceToHost, Rows(on_card.data, on_card.stride),
            Rows(image.data, image.stride), image.row_bytes(), image.height);
}

void Bus::finish() {
  stages_[turn_].copied.record(stream_);
  stages_[turn_].copied.wait();
  empty(stages_[1 - turn_]);
  empty(stages_[turn_]);
}

void Bus::HostCopy::run() const {
  for (std::size_t row = 0; row < count; ++row) {
    std::memcpy(to.from(0, row).first, from.from(0, row).first, row_bytes);
  }
}

void Bus::empty(Stage& stage) {
  for (const HostCopy& arrival : stage.arrivals) arrival.run();
  stage.arrivals.clear();
  stage.used = 0;
}

std::uint8_t* Bus::stage_room(std::size_t bytes) {
  if (stages_[turn_].used + bytes > stage_bytes) {
    stages_[turn_].copied.record(stream_);
    turn_ = 1 - turn_;
    stages_[turn_].copied.wait();
    empty(stages_[turn_]);
  }
  Stage& stage = stages_[turn_];
  const std::size_t end = rounded_up(stage.used + bytes, stage_alignment);
  return stage.memory.reserve(stage_bytes) + std::exchange(stage.used, end);
}

void Bus::copy_rows(cudaMemcpyKind kind, Rows on_card, Rows on_host, std::size_t row_bytes,
                    std::size_t count) {
  for (std::size_t byte = 0; byte < row_bytes; byte += stage_bytes) {
    const std::size_t width = std::min(stage_bytes, row_bytes - byte);
    for (std::size_t row = 0; row < count; row += stage_bytes / width) {
      const std::size_t height = std::min(stage_bytes / width, count - row);
      const Rows staged{stage_room(width * height), width}, host = on_host.from(byte, row);
      Rows to{on_card.from(byte, row).first, std::max(on_card.stride, width)}, from = staged;
      if (kind == cudaMemcpyHostToDevice) {
        HostCopy{staged, host, width, height}.run();
      } else {
        std::swap(to, from);
        stages_[turn_].arrivals.push_back({host, staged, width, height});
      }
      check_cuda(cudaMemcpy2DAsync(to.first, to.stride, from.first, from.stride, width, height,
                                   kind, stream_.get()),
                 "copying");
    }
  }
}

}  // namespace recto
