// What the simulated device poses as, and what it has seen. docs/contributing.md describes it.
#pragma once

#include <cstdint>
#include <functional>
#include <span>
#include <string>

#include "kernels/shared/pixels.hpp"

namespace recto::simulator {

inline constexpr int most_cards = 2;

// `exact` has libjpeg's usual inverse DCT, and `rough` one that rounds otherwise.
enum class HardwareDecoder { none, exact, rough };

struct Settings {
  int cards = 1;  // At -1 there is no driver.
  int multiprocessors = 132;
  std::uint64_t memory_bytes = 8'000'000'000;
  bool has_nvjpeg = true;
  HardwareDecoder hardware = HardwareDecoder::exact;
  unsigned seed = 1;  // Of the order in which streams, blocks and threads run.

  // Calls whose names start with `failing` are counted from 1, and this one of them fails.
  std::string failing;
  std::uint64_t failing_call = 0;
  bool failure_lasts = false;  // As when a card falls off the bus.

  // May spoil the planes that the codecs have just decoded, or are about to encode.
  std::function<void(std::span<const MutableImageView>)> after_decoding, before_encoding;
};

// From words such as "cards=2 hardware=none fail=cudaMalloc:3".
[[nodiscard]] Settings parse_settings(const std::string& words);

// Also forgets all failures and counts. Until then, the settings are those of $RECTO_SIMULATE.
void configure(Settings settings);

struct Counts {
  std::uint64_t calls = 0;  // Of those that may be made to fail.
  std::uint64_t waits = 0;
  std::uint64_t bytes_up = 0, bytes_down = 0;
  std::uint64_t launches[most_cards] = {};
  std::uint64_t largest_hardware_batch = 0;
  std::uint64_t live_allocations = 0;
};
[[nodiscard]] Counts counts();

}  // namespace recto::simulator
