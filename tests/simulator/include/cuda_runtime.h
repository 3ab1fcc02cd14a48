// What nvcc gives a kernel, for an ordinary compiler and the simulated device.
// NOLINTBEGIN(readability-identifier-naming): the names are NVIDIA's.
#pragma once

#include <algorithm>
#include <bit>
#include <cstdint>
#include <type_traits>
#include <utility>

#include "cuda_runtime_api.h"

#define __global__
#define __device__
#define __grid_constant__
#define __launch_bounds__(...)
#define __forceinline__ inline __attribute__((always_inline))
// The section is poisoned before each block. g++ ignores it inside a template.
#define __shared__ static __attribute__((used, section("simulated_shared")))

struct alignas(8) uint2 {
  unsigned x, y;
};
struct alignas(16) uint4 {
  unsigned x, y, z, w;
};
struct alignas(16) float4 {
  float x, y, z, w;
};

extern uint3 threadIdx, blockIdx;
extern dim3 blockDim, gridDim;

namespace recto::simulator {

// `thread` is called with a copy of the arguments' bytes.
cudaError_t launch(const cudaLaunchConfig_t& config, void (*thread)(const void*),
                   const void* arguments, std::size_t bytes);

// Each waits for the others of its block or warp. A warp's lanes get each other's values.
bool meet_block(bool vote);
const std::uint32_t* meet_warp(unsigned mask, std::uint32_t value);
unsigned lane();

float4 read_texture(cudaTextureObject_t texture, float x, float y);

}  // namespace recto::simulator

template <typename... Parameters, typename... Arguments>
cudaError_t cudaLaunchKernelEx(const cudaLaunchConfig_t* config, void (*kernel)(Parameters...),
                               Arguments&&... arguments) {
  const auto call = [kernel](Parameters... values) {
    return [=] { kernel(values...); };
  }(std::forward<Arguments>(arguments)...);
  using Call = decltype(call);
  static_assert(std::is_trivially_copyable_v<Call>);
  return recto::simulator::launch(
      *config, [](const void* copy) { (*static_cast<Call*>(copy))(); }, &call, sizeof call);
}

inline void __syncthreads() { recto::simulator::meet_block(false); }
inline int __syncthreads_or(int vote) { return recto::simulator::meet_block(vote != 0) ? 1 : 0; }
inline void __syncwarp(unsigned mask = ~0U) { recto::simulator::meet_warp(mask, 0); }

inline int __all_sync(unsigned mask, int vote) {
  const std::uint32_t* votes = recto::simulator::meet_warp(mask, vote);
  return std::count(votes, votes + 32, 0) == 0 ? 1 : 0;
}
inline unsigned __shfl_up_sync(unsigned mask, unsigned value, unsigned lanes) {
  const unsigned own = recto::simulator::lane();
  return recto::simulator::meet_warp(mask, value)[own >= lanes ? own - lanes : own];
}

// One thread runs at a time.
inline unsigned atomicAdd(unsigned* at, unsigned value) { return std::exchange(*at, *at + value); }
inline unsigned atomicMin(unsigned* at, unsigned value) {
  return std::exchange(*at, unsigned{std::min(*at, value)});
}
inline unsigned atomicMax(unsigned* at, unsigned value) {
  return std::exchange(*at, unsigned{std::max(*at, value)});
}

template <typename T>
T __ldg(const T* at) {
  return *at;
}
inline int __ffs(int bits) { return __builtin_ffs(bits); }
inline int __popc(unsigned bits) { return std::popcount(bits); }
inline unsigned __funnelshift_l(unsigned low, unsigned high, unsigned bits) {
  return unsigned((std::uint64_t{high} << 32 | low) << bits % 32 >> 32);
}
inline unsigned __funnelshift_r(unsigned low, unsigned high, unsigned bits) {
  return unsigned((std::uint64_t{high} << 32 | low) >> bits % 32);
}
inline unsigned __byte_perm(unsigned low, unsigned high, unsigned picks) {
  const auto byte = [&](int i) {
    return unsigned((std::uint64_t{high} << 32 | low) >> 8 * (picks >> 4 * i & 7) & 255) << 8 * i;
  };
  return byte(0) | byte(1) | byte(2) | byte(3);
}

template <typename T>
T tex2D(cudaTextureObject_t texture, float x, float y) {
  const float4 texel = recto::simulator::read_texture(texture, x, y);
  if constexpr (std::is_same_v<T, float>) {
    return texel.x;
  } else {
    return texel;
  }
}

// NOLINTEND(readability-identifier-naming)
