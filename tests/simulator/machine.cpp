#include "tests/simulator/machine.hpp"

#include <algorithm>
#include <cstdlib>
#include <utility>

namespace recto::simulator {

struct Machine::State {
  static Settings from_environment() {
    const char* words = std::getenv("RECTO_SIMULATE");
    return parse_settings(words != nullptr ? words : "");
  }

  std::recursive_mutex mutex;
  Settings settings = from_environment();
  std::mt19937 random{settings.seed};
  Counts counts;
  Memory memories[1 + most_cards] = {Memory(Memory::pinned), Memory(0), Memory(1)};
  std::vector<cudaStream_t> streams;
  cudaError_t lasting_errors[most_cards] = {};
};

Machine::State& Machine::state() {
  static State state;
  return state;
}

Machine::Machine() : lock_(state().mutex) {}

Settings& Machine::settings() const { return state().settings; }
Counts& Machine::counts() const { return state().counts; }
Memory& Machine::memory(int card) const { return state().memories[1 + card]; }
std::mt19937& Machine::random() const { return state().random; }
std::vector<cudaStream_t>& Machine::streams() const { return state().streams; }
cudaError_t& Machine::lasting_error(int card) const { return state().lasting_errors[card]; }

int& Machine::current_card() {
  thread_local int card = 0;
  return card;
}

cudaError_t& Machine::last_error() {
  thread_local cudaError_t error = cudaSuccess;
  return error;
}

cudaError_t Machine::begin(std::string_view name) const {
  cudaError_t& lasting = lasting_error(current_card());
  if (name.starts_with(settings().failing) && ++counts().calls == settings().failing_call) {
    if (settings().failure_lasts) return lasting = cudaErrorLaunchFailure;
    return name.starts_with("cudaMalloc") ? cudaErrorMemoryAllocation : cudaErrorUnknown;
  }
  return lasting;
}

cudaError_t Machine::begin(std::string_view name, cudaStream_t stream) const {
  if (std::ranges::count(streams(), stream) == 0 || stream->card != current_card()) {
    return cudaErrorInvalidResourceHandle;
  }
  return begin(name);
}

void Machine::run_step(int card, const CUstream_st::Step& step) const {
  if (lasting_error(card) == cudaSuccess) lasting_error(card) = step();
}

void Machine::run_next(cudaStream_t stream) const {
  run_step(stream->card, stream->steps.front());
  stream->steps.pop_front();
}

cudaError_t Machine::run_until(cudaStream_t stream, const std::function<bool()>& is_done) const {
  for (cudaStream_t other : streams()) {
    if (other == stream) continue;
    for (std::size_t count = random()() % (other->steps.size() + 1); count > 0; --count) {
      run_next(other);
    }
  }
  while (!stream->steps.empty() && !is_done()) run_next(stream);
  return lasting_error(stream->card);
}

cudaError_t Machine::finish(cudaStream_t stream) const {
  run_until(stream, [] { return false; });
  for (const auto& step : std::exchange(stream->unordered, {})) run_step(stream->card, step);
  return lasting_error(stream->card);
}

cudaError_t Machine::finish_card(int card) const {
  for (cudaStream_t stream : streams()) {
    if (stream->card == card) run_until(stream, [] { return false; });
  }
  return lasting_error(card);
}

void configure(Settings settings) {
  const Machine machine;
  machine.random().seed(settings.seed);
  machine.settings() = std::move(settings);
  machine.counts() = {};
  for (int card = 0; card < most_cards; ++card) machine.lasting_error(card) = cudaSuccess;
  Machine::current_card() = 0;
  Machine::last_error() = cudaSuccess;
}

Counts counts() {
  const Machine machine;
  Counts counts = machine.counts();
  for (int card = Memory::pinned; card < most_cards; ++card) {
    counts.live_allocations += machine.memory(card).allocations();
  }
  return counts;
}

}  // namespace recto::simulator
