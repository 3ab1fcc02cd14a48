// nvJPEG's calls. Only the hardware back end decodes: the others work on the CPU, which recto must
// never ask for. The linker sends dlopen() and dlsym() here.
// NOLINTBEGIN(readability-identifier-naming): the names are NVIDIA's, and the linker's.
#include <nvjpeg.h>

#include <cstring>
#include <map>
#include <memory>
#include <utility>

#include "tests/simulator/grid.hpp"
#include "tests/simulator/libjpeg_planes.hpp"
#include "tests/simulator/machine.hpp"

using namespace recto;
using namespace recto::simulator;

struct nvjpegHandle {
  int card;
  nvjpegBackend_t backend;
};
struct nvjpegJpegState {
  int batch_size = 0;
};
struct nvjpegJpegStream {
  bool is_supported = false;
};
struct nvjpegEncoderState {
  std::shared_ptr<std::string> file;  // Empty until the stream has come to it.
};
struct nvjpegEncoderParams {
  int quality = 70;
  nvjpegChromaSubsampling_t chroma = NVJPEG_CSS_444;
};

namespace {

// Runs `body` unless the call is to fail. It returns whether the arguments were right.
template <typename Body, typename... Stream>
nvjpegStatus_t codec_call(const char* name, Body body, Stream... stream) {
  const Machine machine;
  if (machine.begin(name, stream...) != cudaSuccess) return NVJPEG_STATUS_EXECUTION_FAILED;
  return body(machine) ? NVJPEG_STATUS_SUCCESS : NVJPEG_STATUS_INVALID_PARAMETER;
}

template <typename T>
nvjpegStatus_t create_for_codec(const char* name, T** created, const T& value = {}) {
  return codec_call(name, [&](const Machine&) { return (*created = new T(value)) != nullptr; });
}

template <typename T>
nvjpegStatus_t destroy_for_codec(T* created) {
  delete created;
  return NVJPEG_STATUS_SUCCESS;
}

// Gives planes that have their sizes the image's memory, which must be on the handle's card.
bool reach_planes(const Machine& machine, nvjpegHandle_t handle, const nvjpegImage_t& image,
                  std::span<MutableImageView> planes) {
  for (std::size_t i = 0; i < planes.size(); ++i) {
    MutableImageView& plane = planes[i];
    plane.stride = std::ptrdiff_t(image.pitch[i]);
    plane.data = machine.memory(handle->card).reach(image.channel[i], plane.stride * plane.height);
    if (plane.data == nullptr || plane.stride < plane.width) return false;
  }
  return true;
}

}  // namespace

nvjpegStatus_t nvjpegGetProperty(libraryPropertyType type, int* value) {
  *value = type == MAJOR_VERSION ? NVJPEG_VER_MAJOR : 0;
  return NVJPEG_STATUS_SUCCESS;
}

nvjpegStatus_t nvjpegCreateSimple(nvjpegHandle_t* handle) {
  return create_for_codec(__func__, handle, {Machine::current_card(), NVJPEG_BACKEND_DEFAULT});
}

nvjpegStatus_t nvjpegCreateEx(nvjpegBackend_t backend, void*, void*, unsigned,
                              nvjpegHandle_t* handle) {
  if (Machine().settings().hardware == HardwareDecoder::none) return NVJPEG_STATUS_ARCH_MISMATCH;
  return create_for_codec(__func__, handle, {Machine::current_card(), backend});
}

nvjpegStatus_t nvjpegJpegStateCreate(nvjpegHandle_t, nvjpegJpegState_t* state) {
  return create_for_codec(__func__, state);
}
nvjpegStatus_t nvjpegJpegStreamCreate(nvjpegHandle_t, nvjpegJpegStream_t* header) {
  return create_for_codec(__func__, header);
}
nvjpegStatus_t nvjpegEncoderStateCreate(nvjpegHandle_t, nvjpegEncoderState_t* state, cudaStream_t) {
  return create_for_codec(__func__, state);
}
nvjpegStatus_t nvjpegEncoderParamsCreate(nvjpegHandle_t, nvjpegEncoderParams_t* params,
                                         cudaStream_t) {
  return create_for_codec(__func__, params);
}

nvjpegStatus_t nvjpegDestroy(nvjpegHandle_t handle) { return destroy_for_codec(handle); }
nvjpegStatus_t nvjpegJpegStateDestroy(nvjpegJpegState_t state) { return destroy_for_codec(state); }
nvjpegStatus_t nvjpegJpegStreamDestroy(nvjpegJpegStream_t header) {
  return destroy_for_codec(header);
}
nvjpegStatus_t nvjpegEncoderStateDestroy(nvjpegEncoderState_t state) {
  return destroy_for_codec(state);
}
nvjpegStatus_t nvjpegEncoderParamsDestroy(nvjpegEncoderParams_t params) {
  return destroy_for_codec(params);
}

nvjpegStatus_t nvjpegJpegStreamParseHeader(nvjpegHandle_t, const unsigned char* file,
                                           std::size_t bytes, nvjpegJpegStream_t header) {
  header->is_supported = hardware_planes({file, bytes}).has_value();
  return codec_call(__func__, [](const Machine&) { return true; });
}

nvjpegStatus_t nvjpegDecodeBatchedSupported(nvjpegHandle_t, nvjpegJpegStream_t header,
                                            int* verdict) {
  *verdict = header->is_supported ? 0 : 1;
  return NVJPEG_STATUS_SUCCESS;
}

nvjpegStatus_t nvjpegDecodeBatchedPreAllocate(nvjpegHandle_t, nvjpegJpegState_t, int, int, int,
                                              nvjpegChromaSubsampling_t, nvjpegOutputFormat_t) {
  return codec_call(__func__, [](const Machine&) { return true; });
}

nvjpegStatus_t nvjpegDecodeBatchedInitialize(nvjpegHandle_t, nvjpegJpegState_t state, int count,
                                             int, nvjpegOutputFormat_t format) {
  return codec_call(__func__, [&](const Machine&) {
    state->batch_size = count;
    return count > 0 && format == NVJPEG_OUTPUT_UNCHANGED;
  });
}

// It follows the stream in neither direction: the planes are spoilt at once, and are whole only
// after the host has waited for the stream.
nvjpegStatus_t nvjpegDecodeBatched(nvjpegHandle_t handle, nvjpegJpegState_t state,
                                   const unsigned char* const* files, const std::size_t* lengths,
                                   nvjpegImage_t* images, cudaStream_t stream) {
  const auto start = [&](const Machine& machine) {
    if (handle->backend != NVJPEG_BACKEND_HARDWARE) return false;
    std::uint64_t& largest = machine.counts().largest_hardware_batch;
    largest = std::max<std::uint64_t>(largest, state->batch_size);
    for (int i = 0; i < state->batch_size; ++i) {
      const std::span file(files[i], lengths[i]);
      auto planes = hardware_planes(file);
      if (!planes || !reach_planes(machine, handle, images[i], *planes)) return false;
      for (const auto& plane : *planes)
        std::memset(plane.data, poison, plane.stride * plane.height);
      stream->unordered.emplace_back([file, planes, &settings = machine.settings()] {
        decode_planes(file, settings.hardware == HardwareDecoder::exact, *planes);
        if (settings.after_decoding) settings.after_decoding(*planes);
        return cudaSuccess;
      });
    }
    return true;
  };
  return codec_call(__func__, start, stream);
}

nvjpegStatus_t nvjpegEncoderParamsSetQuality(nvjpegEncoderParams_t params, int quality,
                                             cudaStream_t) {
  params->quality = quality;
  return codec_call(__func__, [&](const Machine&) { return quality >= 1 && quality <= 100; });
}

nvjpegStatus_t nvjpegEncoderParamsSetOptimizedHuffman(nvjpegEncoderParams_t, int optimised,
                                                      cudaStream_t) {
  return codec_call(__func__, [&](const Machine&) { return optimised == 0; });
}

nvjpegStatus_t nvjpegEncoderParamsSetSamplingFactors(nvjpegEncoderParams_t params,
                                                     nvjpegChromaSubsampling_t chroma,
                                                     cudaStream_t) {
  params->chroma = chroma;
  return codec_call(__func__, [](const Machine&) { return true; });
}

nvjpegStatus_t nvjpegEncodeYUV(nvjpegHandle_t handle, nvjpegEncoderState_t state,
                               nvjpegEncoderParams_t params, const nvjpegImage_t* image,
                               nvjpegChromaSubsampling_t chroma, int width, int height,
                               cudaStream_t stream) {
  const auto queue = [&](const Machine& machine) {
    const ChromaStep step{chroma == NVJPEG_CSS_422 || chroma == NVJPEG_CSS_420 ? 2 : 1,
                          chroma == NVJPEG_CSS_440 || chroma == NVJPEG_CSS_420 ? 2 : 1};
    std::vector<MutableImageView> planes(
        chroma == NVJPEG_CSS_GRAY ? 1 : 3,
        {nullptr, (width + step.x - 1) / step.x, (height + step.y - 1) / step.y, 0, {1, 1}});
    planes[0] = {nullptr, width, height, 0, {1, 1}};
    if (chroma != params->chroma || !reach_planes(machine, handle, *image, planes)) return false;
    state->file = std::make_shared<std::string>();
    stream->steps.emplace_back(
        [planes, step, file = state->file, quality = params->quality, &all = machine.settings()] {
          if (all.before_encoding) all.before_encoding(planes);
          *file = encode_planes(planes, step, quality);
          return cudaSuccess;
        });
    return true;
  };
  return codec_call(__func__, queue, stream);
}

nvjpegStatus_t nvjpegEncodeRetrieveBitstream(nvjpegHandle_t, nvjpegEncoderState_t state,
                                             unsigned char* file, std::size_t* bytes,
                                             cudaStream_t stream) {
  const auto queue = [&](const Machine& machine) {
    if (!state->file || state->file->empty()) return false;
    const std::size_t room = std::exchange(*bytes, state->file->size());
    if (file == nullptr) return true;
    if (room < *bytes || machine.memory(Memory::pinned).reach(file, *bytes) == nullptr)
      return false;
    machine.counts().bytes_down += *bytes;
    stream->steps.emplace_back([file, encoded = state->file] {
      std::ranges::copy(*encoded, file);
      return cudaSuccess;
    });
    return true;
  };
  return codec_call(__func__, queue, stream);
}

extern "C" void* __wrap_dlopen(const char* file, int) {
  static int library;
  const bool is_nvjpeg = std::string_view(file).ends_with("libnvjpeg.so.13");
  return is_nvjpeg && Machine().settings().has_nvjpeg ? &library : nullptr;
}

extern "C" void* __wrap_dlsym(void*, const char* name) {
#define ENTRY(function) \
  { #function, reinterpret_cast < void*>(function) }
  static const std::map<std::string_view, void*> functions{
      ENTRY(nvjpegGetProperty),
      ENTRY(nvjpegCreateSimple),
      ENTRY(nvjpegCreateEx),
      ENTRY(nvjpegDestroy),
      ENTRY(nvjpegJpegStateCreate),
      ENTRY(nvjpegJpegStateDestroy),
      ENTRY(nvjpegJpegStreamCreate),
      ENTRY(nvjpegJpegStreamDestroy),
      ENTRY(nvjpegJpegStreamParseHeader),
      ENTRY(nvjpegDecodeBatchedSupported),
      ENTRY(nvjpegDecodeBatchedPreAllocate),
      ENTRY(nvjpegDecodeBatchedInitialize),
      ENTRY(nvjpegDecodeBatched),
      ENTRY(nvjpegEncoderStateCreate),
      ENTRY(nvjpegEncoderStateDestroy),
      ENTRY(nvjpegEncoderParamsCreate),
      ENTRY(nvjpegEncoderParamsDestroy),
      ENTRY(nvjpegEncoderParamsSetQuality),
      ENTRY(nvjpegEncoderParamsSetOptimizedHuffman),
      ENTRY(nvjpegEncoderParamsSetSamplingFactors),
      ENTRY(nvjpegEncodeYUV),
      ENTRY(nvjpegEncodeRetrieveBitstream)};
#undef ENTRY
  const auto found = functions.find(name);
  return found == functions.end() ? nullptr : found->second;
}

// NOLINTEND(readability-identifier-naming)
