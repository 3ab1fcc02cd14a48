// The CUDA runtime's calls. It is stricter than a card in one thing: it refuses a copy from or to
// pageable memory, which a card makes slowly and with a hidden wait.
// NOLINTBEGIN(readability-identifier-naming): the names are NVIDIA's.
#include <cuda_runtime.h>

#include <chrono>
#include <cstdio>
#include <cstring>
#include <memory>
#include <optional>

#include "tests/simulator/card_process.hpp"
#include "tests/simulator/machine.hpp"

using namespace recto::simulator;

struct CUevent_st {
  using Moment = std::optional<std::chrono::steady_clock::time_point>;

  int card;
  bool is_timed;
  cudaStream_t stream = nullptr;
  std::shared_ptr<Moment> reached;  // Of its latest recording.
};

namespace {

cudaError_t noted(cudaError_t status) {
  if (status != cudaSuccess) Machine::last_error() = status;
  return status;
}

// Runs `body` unless the call is to fail.
template <typename Body, typename... Stream>
cudaError_t runtime_call(const char* name, Body body, Stream... stream) {
  const Machine machine;
  const cudaError_t status = machine.begin(name, stream...);
  return noted(status != cudaSuccess ? status : body(machine));
}

// Freeing waits for the card, as NVIDIA's does.
cudaError_t free_memory(int kind, void* memory) {
  const Machine machine;
  machine.finish_card(Machine::current_card());
  if (memory == nullptr || machine.memory(kind).release(memory)) return cudaSuccess;
  std::fputs("simulated device: freed what was overrun, or is not this card's\n", stderr);
  std::abort();  // No caller looks at this status.
}

bool is_within_limits(const cudaLaunchConfig_t& config, std::size_t argument_bytes) {
  const dim3 grid = config.gridDim, block = config.blockDim;
  const std::uint64_t threads = std::uint64_t{block.x} * block.y * block.z;
  return threads > 0 && threads <= most_block_threads && block.z <= 64 &&
         std::min({grid.x, grid.y, grid.z}) > 0 && grid.x <= INT32_MAX &&
         std::max(grid.y, grid.z) <= 65535 && config.dynamicSmemBytes <= most_shared_bytes &&
         argument_bytes <= sizeof(Grid::arguments);
}

}  // namespace

const char* cudaGetErrorString(cudaError_t error) {
  switch (error) {
    case cudaErrorMemoryAllocation:
      return "out of memory";
    case cudaErrorNoDevice:
      return "no simulated device is detected";
    case cudaErrorIllegalAddress:
      return "an illegal memory access was encountered";
    case cudaErrorMisalignedAddress:
      return "misaligned address";
    case cudaErrorLaunchFailure:
      return "unspecified launch failure";
    case cudaErrorUnknown:
      return "unknown error";
    default:
      return "invalid argument";
  }
}

cudaError_t cudaGetLastError() { return std::exchange(Machine::last_error(), cudaSuccess); }

cudaError_t cudaDriverGetVersion(int* version) {
  *version = CUDART_VERSION;
  return cudaSuccess;
}

cudaError_t cudaGetDeviceCount(int* count) {
  *count = Machine().settings().cards;
  if (*count < 0) return noted(cudaErrorInsufficientDriver);
  return noted(*count == 0 ? cudaErrorNoDevice : cudaSuccess);
}

cudaError_t cudaGetDeviceProperties(cudaDeviceProp* properties, int) {
  return runtime_call(__func__, [&](const Machine& machine) {
    const Settings& settings = machine.settings();
    *properties = {"simulated device", settings.memory_bytes, 9, 0, settings.multiprocessors};
    return cudaSuccess;
  });
}

cudaError_t cudaSetDevice(int device) {
  if (device < 0 || device >= Machine().settings().cards) return noted(cudaErrorInvalidDevice);
  Machine::current_card() = device;
  return cudaSuccess;
}

cudaError_t cudaMalloc(void** memory, std::size_t bytes) {
  return runtime_call(__func__, [&](const Machine& machine) {
    Memory& card = machine.memory(Machine::current_card());
    if (card.used_bytes() + bytes > machine.settings().memory_bytes) {
      return cudaErrorMemoryAllocation;
    }
    *memory = card.allocate(bytes);
    return cudaSuccess;
  });
}

cudaError_t cudaMallocHost(void** memory, std::size_t bytes) {
  return runtime_call(__func__, [&](const Machine& machine) {
    *memory = machine.memory(Memory::pinned).allocate(bytes);
    return cudaSuccess;
  });
}

cudaError_t cudaFree(void* memory) { return free_memory(Machine::current_card(), memory); }
cudaError_t cudaFreeHost(void* memory) { return free_memory(Memory::pinned, memory); }

cudaError_t cudaMemcpy2DAsync(void* to, std::size_t to_pitch, const void* from,
                              std::size_t from_pitch, std::size_t width, std::size_t height,
                              cudaMemcpyKind kind, cudaStream_t stream) {
  const auto queue = [&](const Machine& machine) {
    const auto kind_of = [&](const void* memory) {
      return machine.memory(stream->card).reach(memory, 1) ? stream->card : Memory::pinned;
    };
    const int to_kind = kind_of(to), from_kind = kind_of(from);
    const int direction = (to_kind == Memory::pinned ? 0 : cudaMemcpyHostToDevice) |
                          (from_kind == Memory::pinned ? 0 : cudaMemcpyDeviceToHost);
    auto* const target = machine.memory(to_kind).reach(to, to_pitch * (height - 1) + width);
    auto* const source = machine.memory(from_kind).reach(from, from_pitch * (height - 1) + width);
    if (target == nullptr || source == nullptr || width > std::min(to_pitch, from_pitch) ||
        (kind != cudaMemcpyDefault && kind != direction)) {
      return cudaErrorInvalidValue;
    }
    if (from_kind == Memory::pinned) machine.counts().bytes_up += width * height;
    if (to_kind == Memory::pinned) machine.counts().bytes_down += width * height;
    stream->steps.emplace_back([=] {
      for (std::size_t y = 0; y < height; ++y) {
        std::memcpy(target + y * to_pitch, source + y * from_pitch, width);
      }
      return cudaSuccess;
    });
    return cudaSuccess;
  };
  return runtime_call("cudaMemcpy", queue, stream);
}

cudaError_t cudaMemcpyAsync(void* to, const void* from, std::size_t bytes, cudaMemcpyKind kind,
                            cudaStream_t stream) {
  return cudaMemcpy2DAsync(to, bytes, from, bytes, bytes, 1, kind, stream);
}

cudaError_t cudaCreateTextureObject(cudaTextureObject_t* texture, const cudaResourceDesc* resource,
                                    const cudaTextureDesc* reading, const void*) {
  return runtime_call(__func__, [&](const Machine& machine) {
    const auto& [texels, format, width, height, pitch] = resource->res.pitch2D;
    const int channels = (format.x + format.y + format.z + format.w) / 8;
    const bool is_simulated = resource->resType == cudaResourceTypePitch2D && format.x == 8 &&
                              (channels == 1 || channels == 4) &&
                              reading->filterMode == cudaFilterModeLinear &&
                              reading->readMode == cudaReadModeNormalizedFloat &&
                              reading->addressMode[0] == cudaAddressModeClamp &&
                              reading->addressMode[1] == cudaAddressModeClamp;
    if (!is_simulated || std::bit_cast<std::uintptr_t>(texels) % 512 != 0 || pitch % 32 != 0 ||
        width > 131072 || height > 65000 || width * channels > pitch ||
        !machine.memory(Machine::current_card()).reach(texels, pitch * height)) {
      return cudaErrorInvalidValue;
    }
    void* record = machine.memory(Memory::pinned).allocate(sizeof(TextureRecord));
    *texture = std::bit_cast<cudaTextureObject_t>(new (record) TextureRecord{
        static_cast<const std::uint8_t*>(texels), pitch, int(width), int(height), channels});
    return cudaSuccess;
  });
}

// It does not wait, so a kernel that is still to read the texture finds it gone.
cudaError_t cudaDestroyTextureObject(cudaTextureObject_t texture) {
  Machine().memory(Memory::pinned).release(std::bit_cast<TextureRecord*>(texture));
  return cudaSuccess;
}

cudaError_t cudaStreamCreateWithFlags(cudaStream_t* stream, unsigned) {
  return runtime_call(__func__, [&](const Machine& machine) {
    *stream = machine.streams().emplace_back(new CUstream_st{Machine::current_card()});
    return cudaSuccess;
  });
}

cudaError_t cudaStreamDestroy(cudaStream_t stream) {
  const Machine machine;
  machine.finish(stream);
  std::erase(machine.streams(), stream);
  delete stream;
  return cudaSuccess;
}

// A wait that is made to fail has still waited: a card reports an error only once it has stopped.
cudaError_t cudaStreamSynchronize(cudaStream_t stream) {
  const Machine machine;
  ++machine.counts().waits;
  machine.finish(stream);
  return noted(machine.begin(__func__, stream));
}

cudaError_t cudaEventSynchronize(cudaEvent_t event) {
  const Machine machine;
  if (!event->reached) return cudaSuccess;
  ++machine.counts().waits;
  const auto is_reached = [&] { return event->reached->has_value(); };
  if (!is_reached() && machine.lasting_error(event->card) == cudaSuccess) {
    machine.run_until(event->stream, is_reached);
  }
  return noted(machine.begin(__func__));
}

cudaError_t cudaEventCreateWithFlags(cudaEvent_t* event, unsigned flags) {
  return runtime_call(__func__, [&](const Machine&) {
    *event = new CUevent_st{Machine::current_card(), (flags & cudaEventDisableTiming) == 0};
    return cudaSuccess;
  });
}

cudaError_t cudaEventDestroy(cudaEvent_t event) {
  delete event;
  return cudaSuccess;
}

cudaError_t cudaEventRecord(cudaEvent_t event, cudaStream_t stream) {
  const auto queue = [&](const Machine&) {
    if (event->card != stream->card) return cudaErrorInvalidResourceHandle;
    event->stream = stream;
    event->reached = std::make_shared<CUevent_st::Moment>();
    stream->steps.emplace_back([reached = event->reached] {
      *reached = std::chrono::steady_clock::now();
      return cudaSuccess;
    });
    return cudaSuccess;
  };
  return runtime_call(__func__, queue, stream);
}

cudaError_t cudaEventElapsedTime(float* milliseconds, cudaEvent_t start, cudaEvent_t end) {
  return runtime_call(__func__, [&](const Machine&) {
    for (cudaEvent_t event : {start, end}) {
      if (!event->is_timed || !event->reached) return cudaErrorInvalidResourceHandle;
      if (!*event->reached) return cudaErrorNotReady;
    }
    const auto taken = **end->reached - **start->reached;
    *milliseconds = std::chrono::duration<float, std::milli>(taken).count();
    return cudaSuccess;
  });
}

cudaError_t recto::simulator::launch(const cudaLaunchConfig_t& config, void (*thread)(const void*),
                                     const void* arguments, std::size_t bytes) {
  const auto queue = [&](const Machine& machine) {
    if (!is_within_limits(config, bytes)) return cudaErrorInvalidConfiguration;
    Grid grid{config.gridDim, config.blockDim, unsigned(machine.random()()), thread};
    std::memcpy(grid.arguments, arguments, bytes);
    const int card = config.stream->card;
    ++machine.counts().launches[card];
    config.stream->steps.emplace_back([card, grid] { return run_on_card(card, grid); });
    return cudaSuccess;
  };
  return runtime_call("cudaLaunchKernelEx", queue, config.stream);
}

// NOLINTEND(readability-identifier-naming)
