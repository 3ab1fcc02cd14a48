// The state behind the simulated runtime and codec.
//
// Nothing that is queued runs before someone waits for it, or for something on another stream: then
// a seeded share of every other stream runs first.
#pragma once

#include <cuda_runtime_api.h>

#include <deque>
#include <functional>
#include <mutex>
#include <random>
#include <string_view>
#include <vector>

#include "tests/simulator/memory.hpp"
#include "tests/simulator/simulator.hpp"

struct CUstream_st {  // NOLINT(readability-identifier-naming)
  using Step = std::function<cudaError_t()>;

  int card;
  std::deque<Step> steps;
  std::vector<Step> unordered;  // The hardware decoder's: only cudaStreamSynchronize() ends them.
};

namespace recto::simulator {

// Is held for the length of one call of the runtime.
class Machine {
 public:
  Machine();

  Settings& settings() const;
  Counts& counts() const;
  Memory& memory(int card) const;
  std::mt19937& random() const;
  std::vector<cudaStream_t>& streams() const;
  // The failure that a card keeps for good.
  cudaError_t& lasting_error(int card) const;

  // The calling thread's.
  static int& current_card();
  static cudaError_t& last_error();

  // Counts a call, and says whether it fails. Its stream must be of the current card.
  cudaError_t begin(std::string_view name) const;
  cudaError_t begin(std::string_view name, cudaStream_t stream) const;

  // Each gives the card's lasting error.
  cudaError_t run_until(cudaStream_t stream, const std::function<bool()>& is_done) const;
  cudaError_t finish(cudaStream_t stream) const;
  cudaError_t finish_card(int card) const;

 private:
  struct State;
  static State& state();
  void run_step(int card, const CUstream_st::Step& step) const;
  void run_next(cudaStream_t stream) const;

  std::unique_lock<std::recursive_mutex> lock_;
};

}  // namespace recto::simulator
