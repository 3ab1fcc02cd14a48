// No profiler listens to the simulated device.
// NOLINTBEGIN(readability-identifier-naming): the names are NVIDIA's.
#pragma once

inline int nvtxRangePushA(const char*) { return 0; }
inline int nvtxRangePop() { return 0; }

// NOLINTEND(readability-identifier-naming)
