// The part of nvJPEG's interface that recto calls, for the simulated device.
// NOLINTBEGIN(readability-identifier-naming): the names are NVIDIA's.
#pragma once

#include "cuda_runtime_api.h"

#define NVJPEG_VER_MAJOR 13
#define NVJPEG_MAX_COMPONENT 4
#define NVJPEG_FLAGS_DEFAULT 0

enum libraryPropertyType { MAJOR_VERSION, MINOR_VERSION };

enum nvjpegStatus_t {
  NVJPEG_STATUS_SUCCESS = 0,
  NVJPEG_STATUS_INVALID_PARAMETER = 2,
  NVJPEG_STATUS_BAD_JPEG = 3,
  NVJPEG_STATUS_JPEG_NOT_SUPPORTED = 4,
  NVJPEG_STATUS_EXECUTION_FAILED = 6,
  NVJPEG_STATUS_ARCH_MISMATCH = 7
};

enum nvjpegChromaSubsampling_t {
  NVJPEG_CSS_444 = 0,
  NVJPEG_CSS_422 = 1,
  NVJPEG_CSS_420 = 2,
  NVJPEG_CSS_440 = 3,
  NVJPEG_CSS_GRAY = 6
};

enum nvjpegOutputFormat_t { NVJPEG_OUTPUT_UNCHANGED = 0, NVJPEG_OUTPUT_RGBI = 5 };
enum nvjpegBackend_t { NVJPEG_BACKEND_DEFAULT = 0, NVJPEG_BACKEND_HARDWARE = 3 };

struct nvjpegImage_t {
  unsigned char* channel[NVJPEG_MAX_COMPONENT];
  std::size_t pitch[NVJPEG_MAX_COMPONENT];
};

using nvjpegHandle_t = struct nvjpegHandle*;
using nvjpegJpegState_t = struct nvjpegJpegState*;
using nvjpegJpegStream_t = struct nvjpegJpegStream*;
using nvjpegEncoderState_t = struct nvjpegEncoderState*;
using nvjpegEncoderParams_t = struct nvjpegEncoderParams*;

nvjpegStatus_t nvjpegGetProperty(libraryPropertyType type, int* value);
nvjpegStatus_t nvjpegCreateSimple(nvjpegHandle_t* handle);
nvjpegStatus_t nvjpegCreateEx(nvjpegBackend_t backend, void* device_allocator,
                              void* pinned_allocator, unsigned flags, nvjpegHandle_t* handle);
nvjpegStatus_t nvjpegDestroy(nvjpegHandle_t handle);

nvjpegStatus_t nvjpegJpegStateCreate(nvjpegHandle_t handle, nvjpegJpegState_t* state);
nvjpegStatus_t nvjpegJpegStateDestroy(nvjpegJpegState_t state);
nvjpegStatus_t nvjpegJpegStreamCreate(nvjpegHandle_t handle, nvjpegJpegStream_t* header);
nvjpegStatus_t nvjpegJpegStreamDestroy(nvjpegJpegStream_t header);
nvjpegStatus_t nvjpegJpegStreamParseHeader(nvjpegHandle_t handle, const unsigned char* file,
                                           std::size_t bytes, nvjpegJpegStream_t header);
nvjpegStatus_t nvjpegDecodeBatchedSupported(nvjpegHandle_t handle, nvjpegJpegStream_t header,
                                            int* verdict);
nvjpegStatus_t nvjpegDecodeBatchedPreAllocate(nvjpegHandle_t handle, nvjpegJpegState_t state,
                                              int count, int width, int height,
                                              nvjpegChromaSubsampling_t chroma,
                                              nvjpegOutputFormat_t format);
nvjpegStatus_t nvjpegDecodeBatchedInitialize(nvjpegHandle_t handle, nvjpegJpegState_t state,
                                             int count, int threads, nvjpegOutputFormat_t format);
nvjpegStatus_t nvjpegDecodeBatched(nvjpegHandle_t handle, nvjpegJpegState_t state,
                                   const unsigned char* const* files, const std::size_t* lengths,
                                   nvjpegImage_t* images, cudaStream_t stream);

nvjpegStatus_t nvjpegEncoderStateCreate(nvjpegHandle_t handle, nvjpegEncoderState_t* state,
                                        cudaStream_t stream);
nvjpegStatus_t nvjpegEncoderStateDestroy(nvjpegEncoderState_t state);
nvjpegStatus_t nvjpegEncoderParamsCreate(nvjpegHandle_t handle, nvjpegEncoderParams_t* params,
                                         cudaStream_t stream);
nvjpegStatus_t nvjpegEncoderParamsDestroy(nvjpegEncoderParams_t params);
nvjpegStatus_t nvjpegEncoderParamsSetQuality(nvjpegEncoderParams_t params, int quality,
                                             cudaStream_t stream);
nvjpegStatus_t nvjpegEncoderParamsSetOptimizedHuffman(nvjpegEncoderParams_t params, int optimised,
                                                      cudaStream_t stream);
nvjpegStatus_t nvjpegEncoderParamsSetSamplingFactors(nvjpegEncoderParams_t params,
                                                     nvjpegChromaSubsampling_t chroma,
                                                     cudaStream_t stream);
nvjpegStatus_t nvjpegEncodeYUV(nvjpegHandle_t handle, nvjpegEncoderState_t state,
                               nvjpegEncoderParams_t params, const nvjpegImage_t* image,
                               nvjpegChromaSubsampling_t chroma, int width, int height,
                               cudaStream_t stream);
nvjpegStatus_t nvjpegEncodeRetrieveBitstream(nvjpegHandle_t handle, nvjpegEncoderState_t state,
                                             unsigned char* file, std::size_t* bytes,
                                             cudaStream_t stream);

// NOLINTEND(readability-identifier-naming)
