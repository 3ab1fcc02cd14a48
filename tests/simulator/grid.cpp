// Each thread is a fibre that runs until it ends or meets others. Blocks, warps and lanes go in a
// seeded order, each as far ahead of the rest as it may, so a missing barrier gives a wrong result.
#include "tests/simulator/grid.hpp"

#include <cuda_runtime.h>

#include <cmath>
#include <cstring>
#include <numeric>
#include <random>

// NOLINTBEGIN(readability-identifier-naming): NVIDIA's names, and the linker's.
uint3 threadIdx, blockIdx;
dim3 blockDim, gridDim;
extern "C" [[gnu::weak]] std::uint8_t __start_simulated_shared[], __stop_simulated_shared[];
// NOLINTEND(readability-identifier-naming)

// swapcontext() would make a system call each time, and a photo takes millions of switches.
extern "C" void recto_switch_stack(void** save, void* resume);
asm(R"(
  .pushsection .text
recto_switch_stack:
  push %rbp; push %rbx; push %r12; push %r13; push %r14; push %r15
  mov %rsp, (%rdi)
  mov %rsi, %rsp
  pop %r15; pop %r14; pop %r13; pop %r12; pop %rbx; pop %rbp
  pop %rax; jmp *%rax
  .popsection
)");

namespace recto::simulator {
namespace {

constexpr unsigned warp_lanes = 32;

enum class Waiting { no, for_warp, for_block, ended };

struct Fibre {
  void* stack_pointer;
  uint3 index;
  Waiting waiting;
  std::uint32_t value;
};

// The odd size spreads the stacks over the cache.
struct alignas(64) Stack {
  void* words[(64 << 10) / sizeof(void*) + 88];
};

Stack stacks[most_block_threads], process_stack;
Fibre fibres[most_block_threads];
Fibre* running;
void* scheduler;
const Grid* current_grid;
std::uint32_t warp_values[warp_lanes];
bool votes, any_voted, is_misused;

void* fresh_stack(Stack& stack, void (*body)()) {
  constexpr int saved_registers = 6;
  void** const top = std::end(stack.words);
  top[-2] = reinterpret_cast<void*>(body);
  return static_cast<void*>(top - 2 - saved_registers);
}

void pause_for(Waiting waiting) {
  running->waiting = waiting;
  recto_switch_stack(&running->stack_pointer, scheduler);
}

void thread_body() {
  current_grid->thread(current_grid->arguments);
  running->value = poison * 0x01010101U;
  pause_for(Waiting::ended);
}

// Until every lane has ended or waits for the block. Returns whether any waits.
bool run_warp(Fibre* lanes, unsigned count, unsigned lane_order) {
  for (Waiting released = Waiting::for_block;; released = Waiting::for_warp) {
    bool at_warp = false, at_block = false;
    for (unsigned turn = 0; turn < warp_lanes; ++turn) {
      if ((turn ^ lane_order) >= count) continue;
      running = lanes + (turn ^ lane_order);
      if (running->waiting == Waiting::no || running->waiting == released) {
        threadIdx = running->index;
        recto_switch_stack(&scheduler, running->stack_pointer);
      }
      at_warp |= running->waiting == Waiting::for_warp;
      at_block |= running->waiting == Waiting::for_block;
    }
    is_misused |= at_warp && at_block;  // A card would hang.
    if (!at_warp || is_misused) return at_block;
    for (unsigned i = 0; i < count; ++i) warp_values[i] = lanes[i].value;
  }
}

void run_block(std::minstd_rand& random) {
  std::fill(__start_simulated_shared, __stop_simulated_shared, poison);
  Fibre* next = fibres;
  for (unsigned z = 0; z < blockDim.z; ++z) {
    for (unsigned y = 0; y < blockDim.y; ++y) {
      for (unsigned x = 0; x < blockDim.x; ++x, ++next) {
        *next = {fresh_stack(stacks[next - fibres], thread_body), {x, y, z}, Waiting::no};
      }
    }
  }
  const unsigned threads = next - fibres, warps = (threads + warp_lanes - 1) / warp_lanes;
  unsigned order[most_block_threads / warp_lanes];
  std::iota(order, order + warps, 0);
  for (bool waits = true; waits && !is_misused;) {
    waits = false;
    any_voted = std::exchange(votes, false);
    std::shuffle(order, order + warps, random);
    for (unsigned turn = 0; turn < warps; ++turn) {
      const unsigned first = order[turn] * warp_lanes;
      waits |= run_warp(fibres + first, std::min(warp_lanes, threads - first), random() % 32);
    }
  }
}

bool used_too_much_shared_memory() {
  return std::count_if(__start_simulated_shared, __stop_simulated_shared, [](std::uint8_t byte) {
           return byte != poison;
         }) > std::ptrdiff_t{most_shared_bytes};
}

}  // namespace

cudaError_t run_grid(const Grid& grid) {
  current_grid = &grid;
  gridDim = grid.blocks;
  blockDim = grid.threads;
  is_misused = false;
  std::minstd_rand random(grid.seed);
  const std::uint64_t count = std::uint64_t{gridDim.x} * gridDim.y * gridDim.z;
  const std::uint64_t start = random() % count, step = random() % 2 == 0 ? 1 : count - 1;
  for (std::uint64_t turn = 0, block = start; turn < count;
       ++turn, block = (block + step) % count) {
    blockIdx = {unsigned(block % gridDim.x), unsigned(block / gridDim.x % gridDim.y),
                unsigned(block / gridDim.x / gridDim.y)};
    run_block(random);
    if (is_misused || (turn == 0 && used_too_much_shared_memory())) return cudaErrorLaunchFailure;
  }
  return cudaSuccess;
}

void leave_the_stack(void (*body)()) {
  void* abandoned = nullptr;
  recto_switch_stack(&abandoned, fresh_stack(process_stack, body));
  __builtin_unreachable();
}

bool meet_block(bool vote) {
  votes |= vote;
  pause_for(Waiting::for_block);
  return any_voted;
}

const std::uint32_t* meet_warp(unsigned mask, std::uint32_t value) {
  is_misused |= mask != ~0U;  // Only whole warps are simulated.
  running->value = value;
  pause_for(Waiting::for_warp);
  return warp_values;
}

unsigned lane() { return (running - fibres) % warp_lanes; }

// As the CUDA Programming Guide has it: centres are at halves, and weights have eight bits.
float4 read_texture(cudaTextureObject_t texture, float x, float y) {
  const auto& record = *std::bit_cast<const TextureRecord*>(texture);
  const int fine_x = int(std::floor((x - 0.5F) * 256)), fine_y = int(std::floor((y - 0.5F) * 256));
  int sums[4] = {};
  for (int corner = 0; corner < 4; ++corner) {
    const int right = corner % 2, below = corner / 2;
    const int weight = (right == 1 ? fine_x & 255 : 256 - (fine_x & 255)) *
                       (below == 1 ? fine_y & 255 : 256 - (fine_y & 255));
    const std::uint8_t* texel =
        record.texels + std::clamp((fine_y >> 8) + below, 0, record.height - 1) * record.pitch +
        std::clamp((fine_x >> 8) + right, 0, record.width - 1) * record.channels;
    for (int c = 0; c < record.channels; ++c) sums[c] += weight * texel[c];
  }
  const auto share = [&](int c) { return float(sums[c]) / (255 * 65536); };
  return {share(0), share(1), share(2), share(3)};
}

}  // namespace recto::simulator
