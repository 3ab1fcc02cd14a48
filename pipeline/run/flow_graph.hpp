// admit -> read -> prepare -> produce -> finish
#pragma once

#include <atomic>
#include <functional>
#include <span>

#include "pipeline/run/devices.hpp"
#include "pipeline/run/flight.hpp"

namespace recto {

struct GraphSetup {
  const Plan& plan;
  Devices& devices;
  std::uint64_t memory_bytes;  // No item's `least_bytes` may be more.
  std::filesystem::path output, staging;
  InputHashes& inputs;
  std::atomic<double>& seconds_done;
  // Called once for each admitted item, whatever became of it, on a thread that may block.
  std::function<void(Flight&)> finish;
};

// Returns when every item has finished, or a stop was requested and those in flight have landed.
void run_flow_graph(const GraphSetup& setup, std::span<const std::size_t> items);

}  // namespace recto
