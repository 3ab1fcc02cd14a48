// CUDA's resources, each with one owner and a destructor that never throws.
#pragma once

#include <cuda_runtime_api.h>

#include <cstddef>
#include <cstdint>
#include <memory>
#include <string>
#include <utility>

#include "kernels/shared/backend.hpp"
#include "kernels/shared/pixels.hpp"

namespace recto {

inline void check_cuda(cudaError_t status, const char* doing) {
  if (status == cudaSuccess) return;
  // Clears an error that the context survives, such as lack of memory, so that a retry can work.
  cudaGetLastError();
  throw DeviceError(std::string("the GPU failed while ") + doing + ": " +
                    cudaGetErrorString(status));
}

// CUDA's current device belongs to the thread.
inline void use_gpu(int index) { check_cuda(cudaSetDevice(index), "starting"); }

template <auto Destroy>
struct CudaDeleter {
  void operator()(auto* handle) const noexcept { Destroy(handle); }
};

class Stream {
 public:
  Stream() {
    cudaStream_t created = nullptr;
    check_cuda(cudaStreamCreateWithFlags(&created, cudaStreamNonBlocking), "creating a stream");
    handle_.reset(created);
  }

  cudaStream_t get() const { return handle_.get(); }

  // Before memory that queued work may use is freed. A failure has been reported already.
  void drain() const noexcept { cudaStreamSynchronize(handle_.get()); }

 private:
  std::unique_ptr<CUstream_st, CudaDeleter<cudaStreamDestroy>> handle_;
};

class Event {
 public:
  Event() : Event(cudaEventDisableTiming) {}
  explicit Event(unsigned flags) {
    cudaEvent_t created = nullptr;
    // A waiting thread sleeps, and leaves its core to the codecs.
    check_cuda(cudaEventCreateWithFlags(&created, flags | cudaEventBlockingSync),
               "creating an event");
    handle_.reset(created);
  }

  void record(const Stream& stream) {
    check_cuda(cudaEventRecord(handle_.get(), stream.get()), "recording an event");
  }

  // Returns at once if it was never recorded. A kernel's failure surfaces here.
  void wait() const { check_cuda(cudaEventSynchronize(handle_.get()), "running a kernel"); }

  // Both must have been made with `cudaEventDefault`, and recorded.
  double seconds_since(const Event& earlier) const {
    wait();
    float milliseconds = 0;
    check_cuda(cudaEventElapsedTime(&milliseconds, earlier.handle_.get(), handle_.get()), "timing");
    return milliseconds / 1000;
  }

 private:
  std::unique_ptr<CUevent_st, CudaDeleter<cudaEventDestroy>> handle_;
};

// Grows and never shrinks, so that a run of like items allocates once or twice.
template <cudaError_t (*Allocate)(void**, std::size_t), cudaError_t (*Free)(void*)>
class Buffer {
 public:
  // The content is lost when it grows. Freeing waits for the card, so queued work is safe.
  template <typename T = std::uint8_t>
  T* reserve(std::size_t count) {
    if (std::size_t bytes = count * sizeof(T); bytes > capacity_) {
      if (std::exchange(capacity_, 0) > 0) bytes += bytes / 4;
      bytes_.reset();
      void* created = nullptr;
      check_cuda(Allocate(&created, bytes), "allocating memory");
      bytes_.reset(static_cast<std::uint8_t*>(created));
      capacity_ = bytes;
    }
    return reinterpret_cast<T*>(bytes_.get());
  }

  std::size_t capacity() const { return capacity_; }

 private:
  std::unique_ptr<std::uint8_t, CudaDeleter<Free>> bytes_;
  std::size_t capacity_ = 0;
};

using DeviceBuffer = Buffer<cudaMalloc, cudaFree>;
using PinnedBuffer = Buffer<cudaMallocHost, cudaFreeHost>;

// Bytes, or four to a texel, that are read as shares of 255 and filtered linearly.
class Texture {
 public:
  explicit Texture(ImageView texels) {
    const int later_bits = texels.format.channels == 1 ? 0 : 8;
    cudaResourceDesc resource{};
    resource.resType = cudaResourceTypePitch2D;
    resource.res.pitch2D = {const_cast<std::uint8_t*>(texels.data),
                            {8, later_bits, later_bits, later_bits, cudaChannelFormatKindUnsigned},
                            std::size_t(texels.width),
                            std::size_t(texels.height),
                            std::size_t(texels.stride)};
    const cudaTextureDesc reading{.addressMode = {cudaAddressModeClamp, cudaAddressModeClamp},
                                  .filterMode = cudaFilterModeLinear,
                                  .readMode = cudaReadModeNormalizedFloat};
    check_cuda(cudaCreateTextureObject(&handle_, &resource, &reading, nullptr), "making a texture");
  }
  Texture(const Texture&) = delete;
  Texture& operator=(const Texture&) = delete;
  ~Texture() { cudaDestroyTextureObject(handle_); }

  cudaTextureObject_t get() const { return handle_; }

 private:
  cudaTextureObject_t handle_ = 0;
};

}  // namespace recto
