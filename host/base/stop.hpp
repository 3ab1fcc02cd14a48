// The request to stop the run that this thread works for. Long loops poll it, so that Ctrl-C is
// answered promptly. Work outside any run is never stopped.
#pragma once

#include <exception>

namespace recto {

class Stopped : public std::exception {
 public:
  const char* what() const noexcept override { return "the run was stopped"; }
};

void stop_this_run();
[[nodiscard]] bool is_stopped();

inline void throw_if_stopped() {
  if (is_stopped()) throw Stopped();
}

}  // namespace recto
