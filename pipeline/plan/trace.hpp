// A timeline of what each thread did, for Perfetto and for NVIDIA's profilers.
#pragma once

#include <chrono>
#include <string>
#include <string_view>

#include "host/base/file.hpp"
#include "kernels/cuda/profiler_range.hpp"

namespace recto {

// The spans of this thread's run are kept from now until finish_trace(), which returns them in the
// Trace Event format. No other thread of the run may be at work during either call.
void start_trace();
[[nodiscard]] std::string finish_trace();

[[nodiscard]] bool is_trace_or_empty(const File& file);

// Lasts as long as it lives, on one thread. Both texts must outlive it, and `step` the trace.
class TraceSpan {
 public:
  explicit TraceSpan(const char* step, std::string_view subject = {});
  ~TraceSpan();

 private:
  ProfilerRange range_;
  const char* step_;
  std::string_view subject_;
  std::chrono::steady_clock::time_point started_ = std::chrono::steady_clock::now();
};

}  // namespace recto
