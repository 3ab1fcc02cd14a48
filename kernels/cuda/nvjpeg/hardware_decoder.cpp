#include <condition_variable>
#include <exception>
#include <mutex>
#include <vector>

#include "kernels/cuda/cuda_backend.hpp"
#include "kernels/cuda/nvjpeg/codecs.hpp"
#include "kernels/cuda/nvjpeg/library.hpp"
#include "kernels/cuda/resources.hpp"

namespace recto {
namespace {

class NvjpegDecoder final : public HardwareDecoder {
 public:
  explicit NvjpegDecoder(NvjpegOwner<nvjpegHandle_t> library) : library_(std::move(library)) {
    // Whatever the size, this makes it keep its buffers from batch to batch.
    CALL_NVJPEG(nvjpegDecodeBatchedPreAllocate, library_.get(), state_.get(), 1, 1, 1,
                NVJPEG_CSS_444, NVJPEG_OUTPUT_RGBI);
  }

  bool reads(std::span<const std::uint8_t> file) override {
    const std::lock_guard lock(header_mutex_);
    int verdict = -1;  // It is 0 for yes.
    CALL_NVJPEG(nvjpegJpegStreamParseHeader, library_.get(), file.data(), file.size(),
                header_.get());
    CALL_NVJPEG(nvjpegDecodeBatchedSupported, library_.get(), header_.get(), &verdict);
    return verdict == 0;
  }

  // The first caller to find it idle decodes for all who wait.
  void decode(std::span<const HardwareTask> tasks) override {
    Request request{tasks};
    std::unique_lock lock(queue_mutex_);
    waiting_.push_back(&request);
    finished_.wait(lock, [&] { return request.is_served || !is_busy_; });
    if (!request.is_served) {
      is_busy_ = true;
      const std::vector<Request*> batch = std::exchange(waiting_, {});
      lock.unlock();
      serve(batch);
      lock.lock();
      for (Request* served : batch) served->is_served = true;
      is_busy_ = false;
      finished_.notify_all();
    }
    if (request.failure) std::rethrow_exception(request.failure);
  }

 private:
  struct Request {
    std::span<const HardwareTask> tasks;
    bool is_served = false;
    std::exception_ptr failure;
  };

  // One photo fails its whole batch, so each request of a failed batch is tried again alone.
  void serve(std::span<Request* const> batch) {
    try {
      run_batch(batch);
    } catch (const std::exception&) {
      stream_.drain();
      if (batch.size() == 1) batch[0]->failure = std::current_exception();
      for (std::size_t i = 0; batch.size() > 1 && i < batch.size(); ++i) serve(batch.subspan(i, 1));
    }
  }

  void run_batch(std::span<Request* const> batch) {
    files_.clear();
    lengths_.clear();
    images_.clear();
    for (const Request* request : batch) {
      for (const HardwareTask& task : request->tasks) {
        files_.push_back(task.file.data());
        lengths_.push_back(task.file.size());
        images_.push_back(for_nvjpeg(task.planes));
      }
    }
    CALL_NVJPEG(nvjpegDecodeBatchedInitialize, library_.get(), state_.get(), int(files_.size()), 1,
                NVJPEG_OUTPUT_UNCHANGED);
    CALL_NVJPEG(nvjpegDecodeBatched, library_.get(), state_.get(), files_.data(), lengths_.data(),
                images_.data(), stream_.get());
    // It does not follow the stream's order, so an event would not do.
    check_cuda(cudaStreamSynchronize(stream_.get()), "decoding in hardware");
  }

  NvjpegOwner<nvjpegHandle_t> library_;
  NvjpegOwner<nvjpegJpegState_t> state_ = NEW_NVJPEG(
      nvjpegJpegState_t, nvjpegJpegStateDestroy, nvjpegJpegStateCreate, library_.get(), &created);
  NvjpegOwner<nvjpegJpegStream_t> header_ =
      NEW_NVJPEG(nvjpegJpegStream_t, nvjpegJpegStreamDestroy, nvjpegJpegStreamCreate,
                 library_.get(), &created);
  Stream stream_;
  std::vector<const unsigned char*> files_;
  std::vector<std::size_t> lengths_;
  std::vector<nvjpegImage_t> images_;

  std::mutex header_mutex_, queue_mutex_;
  std::condition_variable finished_;
  std::vector<Request*> waiting_;
  bool is_busy_ = false;
};

}  // namespace

std::unique_ptr<HardwareDecoder> make_hardware_decoder() {
  nvjpegHandle_t library = nullptr;
  if (!has_nvjpeg() ||
      NVJPEG_FUNCTION(nvjpegCreateEx)(NVJPEG_BACKEND_HARDWARE, nullptr, nullptr,
                                      NVJPEG_FLAGS_DEFAULT, &library) != NVJPEG_STATUS_SUCCESS) {
    cudaGetLastError();
    return nullptr;
  }
  return std::make_unique<NvjpegDecoder>(
      NvjpegOwner<nvjpegHandle_t>(library, NVJPEG_FUNCTION(nvjpegDestroy)));
}

}  // namespace recto
