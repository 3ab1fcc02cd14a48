// Two steps side by side, and the isolation that their loops need.
#pragma once

#include <functional>

namespace recto {

// `here` stays on this thread, which may then sleep on a GPU. Once that is done, the thread helps
// with the loops of `anywhere`. An exception leaves neither step unfinished.
void run_together(const std::function<void()>& here, const std::function<void()>& anywhere);

// While it waits for the tasks of `loop`, the thread takes up no others.
void run_isolated(const std::function<void()>& loop);

}  // namespace recto
