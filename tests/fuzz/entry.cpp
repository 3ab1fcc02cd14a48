// libFuzzer's way into the family that RECTO_FAMILY names.
#include <cstddef>

#include "tests/fuzz/harness.hpp"

#ifndef RECTO_FAMILY  // As for the linter, which reads this file without building a fuzzer.
#define RECTO_FAMILY table
#endif

// NOLINTNEXTLINE(readability-identifier-naming): libFuzzer chose the name.
extern "C" int LLVMFuzzerTestOneInput(const char* bytes, std::size_t size) {
  recto::fuzz::RECTO_FAMILY({bytes, size});
  return 0;
}
