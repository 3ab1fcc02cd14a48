// The simulated device itself: it must refuse what a card refuses, and spoil what a card may spoil.
#include <gtest/gtest.h>

#include <set>
#include <vector>

#include "kernels/cuda/launch.cuh"
#include "kernels/cuda/resources.hpp"
#include "tests/simulator/simulator.hpp"

namespace recto::test {
namespace {

constexpr unsigned poison_word = 0xA5A5A5A5;

__shared__ unsigned exchanged[64];
__shared__ unsigned too_many[(48 << 10) / 4 + 64];

__global__ void fill_kernel(unsigned* words, unsigned value) { words[thread_in_grid()] = value; }

__global__ void reverse_kernel(unsigned* words, bool meets) {
  exchanged[threadIdx.x] = threadIdx.x;
  if (meets) __syncthreads();
  words[threadIdx.x] = exchanged[63 - threadIdx.x];
}

__global__ void shuffle_kernel(unsigned* words) {
  words[threadIdx.x] = __shfl_up_sync(whole_warp, 10 * threadIdx.x, 3);
}

__global__ void greedy_kernel() {
  for (volatile unsigned& word : too_many) word = 0;
}

__global__ void deadlock_kernel() { threadIdx.x == 0 ? __syncthreads() : __syncwarp(); }

class SimulatedDevice : public testing::Test {
 protected:
  ~SimulatedDevice() override { simulator::configure({}); }

  std::vector<unsigned> words_on_card() {
    EXPECT_EQ(cudaMemcpyAsync(on_host, on_card, 256, cudaMemcpyDeviceToHost, stream.get()),
              cudaSuccess);
    EXPECT_EQ(wait(), cudaSuccess);
    return {on_host, on_host + 64};
  }
  cudaError_t wait() { return cudaStreamSynchronize(stream.get()); }

  template <typename Kernel, typename... Arguments>
  cudaError_t run(Kernel kernel, unsigned threads, Arguments... arguments) {
    simulator::configure({});
    const cudaError_t status = launch(kernel, 1, threads, stream.get(), arguments...);
    return status != cudaSuccess ? status : wait();
  }

  DeviceBuffer card;
  PinnedBuffer pinned;
  Stream stream;
  unsigned *on_card = card.reserve<unsigned>(128), *on_host = pinned.reserve<unsigned>(128);
};

TEST_F(SimulatedDevice, KeepsTheHostFromTheCardsMemory) {
  GTEST_FLAG_SET(death_test_style, "threadsafe");
  EXPECT_DEATH(*static_cast<volatile unsigned*>(on_card) = 1, "");
}

TEST_F(SimulatedDevice, KeepsAKernelToItsOwnMemory) {
  unsigned on_stack[64];
  EXPECT_EQ(run(fill_kernel, 64, on_card + 64, 1U), cudaSuccess);
  EXPECT_EQ(run(fill_kernel, 64, on_card + 65, 1U), cudaErrorIllegalAddress);
#ifndef RECTO_SANITIZE  // The sanitizer allocates outside the heap that the card cannot reach.
  std::vector<unsigned> on_heap(64);
  EXPECT_EQ(run(fill_kernel, 64, on_heap.data(), 1U), cudaErrorIllegalAddress);
#endif
  EXPECT_EQ(run(fill_kernel, 64, on_stack, 1U), cudaErrorIllegalAddress);
  auto* const misaligned = reinterpret_cast<unsigned*>(reinterpret_cast<char*>(on_card) + 2);
  EXPECT_EQ(run(fill_kernel, 64, misaligned, 1U), cudaErrorMisalignedAddress);
  EXPECT_EQ(wait(), cudaErrorMisalignedAddress);  // It lasts.
}

TEST_F(SimulatedDevice, PoisonsNewMemoryAndRefusesPageableOrOverlongCopies) {
  EXPECT_EQ(words_on_card(), std::vector(64, poison_word));
  unsigned pageable[4] = {};
  EXPECT_EQ(cudaMemcpyAsync(on_card, pageable, 16, cudaMemcpyHostToDevice, stream.get()),
            cudaErrorInvalidValue);
  EXPECT_EQ(cudaMemcpyAsync(on_card, on_host, 513, cudaMemcpyHostToDevice, stream.get()),
            cudaErrorInvalidValue);
}

TEST_F(SimulatedDevice, RunsStreamsLateAndInAnyOrder) {
  std::set<unsigned> seen;
  for (unsigned seed = 1; seed <= 20; ++seed) {
    ASSERT_EQ(run(fill_kernel, 64, on_card, 1U), cudaSuccess);
    simulator::configure({.seed = seed});
    const Stream other;
    on_host[0] = 0;
    ASSERT_EQ(launch(fill_kernel, 1, 64, other.get(), on_card, 2U), cudaSuccess);
    ASSERT_EQ(cudaMemcpyAsync(on_host, on_card, 4, cudaMemcpyDeviceToHost, stream.get()),
              cudaSuccess);
    EXPECT_EQ(on_host[0], 0);
    ASSERT_EQ(wait(), cudaSuccess);
    seen.insert(on_host[0]);
  }
  EXPECT_EQ(seen, (std::set{1U, 2U}));
}

TEST_F(SimulatedDevice, HasBarriersAndShufflesAndShowsAMissingBarrier) {
  ASSERT_EQ(run(reverse_kernel, 64, on_card, true), cudaSuccess);
  for (unsigned i = 0; const unsigned word : words_on_card()) EXPECT_EQ(word, 63 - i++);
  ASSERT_EQ(run(reverse_kernel, 64, on_card, false), cudaSuccess);
  EXPECT_EQ(std::ranges::count(words_on_card(), poison_word), 32);
  ASSERT_EQ(run(shuffle_kernel, 64, on_card), cudaSuccess);
  for (unsigned i = 0; const unsigned word : words_on_card()) {
    EXPECT_EQ(word, 10 * (i % 32 < 3 ? i : i - 3));
    ++i;
  }
}

TEST_F(SimulatedDevice, HoldsTheLimitsOfALaunch) {
  EXPECT_EQ(run(fill_kernel, 1025, on_card, 1U), cudaErrorInvalidConfiguration);
  EXPECT_EQ(launch(fill_kernel, dim3(1, 65536), 1, stream.get(), on_card, 1U),
            cudaErrorInvalidConfiguration);
  EXPECT_EQ(launch(fill_kernel, 0, 1, stream.get(), on_card, 1U), cudaErrorInvalidConfiguration);
  EXPECT_EQ(run(greedy_kernel, 1), cudaErrorLaunchFailure);
  EXPECT_EQ(run(deadlock_kernel, 32), cudaErrorLaunchFailure);
}

TEST_F(SimulatedDevice, KeepsTwoCardsApart) {
  simulator::configure({.cards = 2});
  use_gpu(1);
  const Stream on_second;
  EXPECT_EQ(launch(fill_kernel, 1, 64, stream.get(), on_card, 1U), cudaErrorInvalidResourceHandle);
  ASSERT_EQ(launch(fill_kernel, 1, 64, on_second.get(), on_card, 1U), cudaSuccess);
  EXPECT_EQ(cudaStreamSynchronize(on_second.get()), cudaErrorIllegalAddress);
  use_gpu(0);
}

}  // namespace
}  // namespace recto::test
