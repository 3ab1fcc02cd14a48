#include "host/base/stop.hpp"

#include "host/base/run_state.hpp"

namespace recto {

void stop_this_run() {
  if (RunState* run = current_run()) run->stop = true;
}

bool is_stopped() {
  const RunState* run = current_run();
  return run != nullptr && run->stop.load(std::memory_order_relaxed);
}

}  // namespace recto
