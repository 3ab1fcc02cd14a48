#include "kernels/cuda/bus.hpp"
#include "kernels/cuda/nvjpeg/codecs.hpp"
#include "kernels/cuda/nvjpeg/library.hpp"

namespace recto {
namespace {

class NvjpegEncoder final : public PlaneEncoder {
 public:
  explicit NvjpegEncoder(Bus& bus) : bus_(bus) {
    CALL_NVJPEG(nvjpegEncoderParamsSetOptimizedHuffman, settings_.get(), 0, stream_);
  }

  std::string_view encode(std::span<const ImageView> planes, ChromaStep chroma,
                          int quality) override {
    constexpr nvjpegChromaSubsampling_t by_steps[2][2] = {{NVJPEG_CSS_444, NVJPEG_CSS_440},
                                                          {NVJPEG_CSS_422, NVJPEG_CSS_420}};
    const auto sampling =
        planes.size() == 1 ? NVJPEG_CSS_GRAY : by_steps[chroma.x - 1][chroma.y - 1];
    CALL_NVJPEG(nvjpegEncoderParamsSetQuality, settings_.get(), quality, stream_);
    CALL_NVJPEG(nvjpegEncoderParamsSetSamplingFactors, settings_.get(), sampling, stream_);
    const nvjpegImage_t image = for_nvjpeg(planes);
    CALL_NVJPEG(nvjpegEncodeYUV, library_.get(), state_.get(), settings_.get(), &image, sampling,
                planes[0].width, planes[0].height, stream_);
    bus_.finish();

    std::size_t length = 0;
    const auto retrieve = [&](std::uint8_t* bytes) {
      CALL_NVJPEG(nvjpegEncodeRetrieveBitstream, library_.get(), state_.get(), bytes, &length,
                  stream_);
      bus_.finish();
      return reinterpret_cast<const char*>(bytes);
    };
    retrieve(nullptr);
    const char* const file = retrieve(file_.reserve(length));
    return {file, length};
  }

 private:
  Bus& bus_;
  cudaStream_t stream_ = bus_.stream().get();
  NvjpegOwner<nvjpegHandle_t> library_ =
      NEW_NVJPEG(nvjpegHandle_t, nvjpegDestroy, nvjpegCreateSimple, &created);
  NvjpegOwner<nvjpegEncoderState_t> state_ =
      NEW_NVJPEG(nvjpegEncoderState_t, nvjpegEncoderStateDestroy, nvjpegEncoderStateCreate,
                 library_.get(), &created, stream_);
  NvjpegOwner<nvjpegEncoderParams_t> settings_ =
      NEW_NVJPEG(nvjpegEncoderParams_t, nvjpegEncoderParamsDestroy, nvjpegEncoderParamsCreate,
                 library_.get(), &created, stream_);
  PinnedBuffer file_;
};

}  // namespace

std::unique_ptr<PlaneEncoder> make_plane_encoder(Bus& bus) {
  return std::make_unique<NvjpegEncoder>(bus);
}

}  // namespace recto
