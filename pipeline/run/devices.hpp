// Choosing and starting the devices of a run.
#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "pipeline/plan/card_codecs.hpp"

namespace recto {

struct DeviceChoice {
  enum class Kind { automatic, cpu, cuda } kind = Kind::automatic;
  std::optional<int> gpu;             // Without it, all GPUs share the work.
  std::optional<GpuDecoder> decoder;  // Without it, a measurement shares out the photos.
};

// From "auto", "cpu", "cuda" or "cuda:N", and "auto", "kernels" or "hardware".
[[nodiscard]] DeviceChoice parse_device(const std::string& text,
                                        const std::string& decoder = "auto");

struct Card {
  std::unique_ptr<Backend> backend;
  int threads = 2;               // Each feeds it one item at a time.
  std::size_t weight = 1;        // The cards share the items in proportion to it.
  std::uint64_t host_bytes = 0;  // That they keep between items.
  std::unique_ptr<CardCodecs> codecs;
};

struct Devices {
  DeviceChoice choice;
  int threads = 1;
  std::unique_ptr<Backend> cpu;
  std::vector<Card> cards;
  std::vector<std::string> warnings;
  std::string reason;  // Why `auto` leaves work to the CPU, or the hardware decoder idle.

  std::string description() const;
};

// Starts the GPUs at once only for `cuda`: under `auto`, that waits until the work is known.
// `threads` of 0 means all that the process may use.
[[nodiscard]] Devices open_devices(const DeviceChoice& choice, int threads);

// A GPU is used only if it passes the self-test. If it does not, `auto` warns and goes on without
// it, and `cuda` throws.
void open_gpus(Devices& devices);

// Compares small results with closed forms and with the CPU's. Returns what is wrong, if anything.
[[nodiscard]] std::optional<std::string> self_test(Backend& backend);

}  // namespace recto
