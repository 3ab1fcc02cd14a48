// Copies between ordinary host memory and a GPU, in order with the kernels on one stream.
#pragma once

#include <array>
#include <vector>

#include "kernels/cuda/card_memory.hpp"

namespace recto {

// Data passes through two pinned stages in turn: one is on the bus while the host copies the other.
// Many small copies share a stage, so they wait for nothing.
class Bus {
 public:
  Bus() = default;
  Bus(const Bus&) = delete;
  Bus& operator=(const Bus&) = delete;
  ~Bus() { stream_.drain(); }

  const Stream& stream() const { return stream_; }

  // The host's data may be changed as soon as these return.
  ImageView upload(ImageView image, CardMemory& memory);

  template <typename T>
  T* upload(const T* values, std::size_t count, CardMemory& memory) {
    T* on_card = memory.take<T>(count);
    copy_rows(cudaMemcpyHostToDevice, {on_card, 0}, {values, 0}, count * sizeof(T), 1);
    return on_card;
  }

  ImageView copy(ImageView on_card, CardMemory& memory);

  // The host's data is whole only after finish().
  void download(ImageView on_card, MutableImageView image);

  template <typename T>
  void download(const T* on_card, std::size_t count, T* values) {
    copy_rows(cudaMemcpyDeviceToHost, {on_card, 0}, {values, 0}, count * sizeof(T), 1);
  }

  // Waits for all that is queued.
  void finish();

 private:
  struct Rows {
    Rows(const void* start, std::size_t step)
        : first(static_cast<std::uint8_t*>(const_cast<void*>(start))), stride(step) {}

    Rows from(std::size_t byte, std::size_t row) const {
      return {first + row * stride + byte, stride};
    }

    std::uint8_t* first;
    std::size_t stride;
  };

  struct HostCopy {
    Rows to, from;
    std::size_t row_bytes, count;

    void run() const;
  };

  struct Stage {
    PinnedBuffer memory;
    std::size_t used = 0;
    Event copied;
    std::vector<HostCopy> arrivals;
  };

  void copy_rows(cudaMemcpyKind kind, Rows on_card, Rows on_host, std::size_t row_bytes,
                 std::size_t count);
  std::uint8_t* stage_room(std::size_t bytes);
  static void empty(Stage& stage);

  Stream stream_;
  std::array<Stage, 2> stages_;
  std::size_t turn_ = 0;
};

}  // namespace recto
