// The parallel loop, without TBB's headers.
#pragma once

#include <functional>

namespace recto {

// It neither takes up its caller's other tasks, nor ends early when their group is cancelled. Of
// several failures that of the lowest index is thrown, so that it is the same on every run.
void for_each_in_parallel(int count, const std::function<void(int)>& step);

// For steps that each take much memory.
void for_each_in_parallel(int count, int most_at_once, const std::function<void(int)>& step);

// That such a loop may run on.
[[nodiscard]] int available_threads();

}  // namespace recto
