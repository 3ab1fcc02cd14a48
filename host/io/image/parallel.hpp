// The encoders' parallel loop. It neither takes up its caller's other tasks nor ends early when
// its task group is cancelled: every index runs, or an exception says why not.
#pragma once

#include <functional>
#include <string>

namespace recto {

// Runs `encode` in parallel and `store` in order of index, with few results alive at a time.
void encode_in_order(int count, const std::function<std::string(int)>& encode,
                     const std::function<void(const std::string&)>& store);

[[nodiscard]] constexpr int parts_needed(int total, int part) {
  return total / part + (total % part != 0 ? 1 : 0);
}

}  // namespace recto
