// The parallel loop for very many small steps, such as one for each face of a mesh.
#pragma once

#include <algorithm>
#include <functional>

#include "host/base/parallel.hpp"
#include "host/base/stop.hpp"

namespace recto {

// Calls visit(first, end) for ranges that cover all of `count`, and answers a stop between them.
// With one at once they come in rising order.
inline void for_each_range(int count, const std::function<void(int, int)>& visit,
                           int most_at_once = available_threads()) {
  constexpr int length = 1 << 14;
  throw_if_stopped();
  if (count <= length) return visit(0, count);
  for_each_in_parallel((count + length - 1) / length, most_at_once, [&](int range) {
    throw_if_stopped();
    visit(range * length, std::min(count, (range + 1) * length));
  });
}

}  // namespace recto
