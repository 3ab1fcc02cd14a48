// Runs a kernel's grid, one thread at a time, inside a card's process.
#pragma once

#include <cuda_runtime_api.h>

#include <cstddef>
#include <cstdint>

namespace recto::simulator {

inline constexpr std::uint8_t poison = 0xA5;
inline constexpr unsigned most_block_threads = 1024;
inline constexpr std::size_t most_shared_bytes = 48 << 10;

struct Grid {
  dim3 blocks, threads;
  unsigned seed;
  void (*thread)(const void* arguments);
  alignas(16) std::byte arguments[4096];
};

// What a cudaTextureObject_t points to: one or four bytes a texel, filtered and clamped.
struct TextureRecord {
  const std::uint8_t* texels;
  std::size_t pitch;
  int width, height, channels;
};

[[nodiscard]] cudaError_t run_grid(const Grid& grid);

// Calls `body`, which must not return, on a stack that is not the process's own.
[[noreturn]] void leave_the_stack(void (*body)());

}  // namespace recto::simulator
