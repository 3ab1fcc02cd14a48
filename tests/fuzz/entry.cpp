// libFuzzer's way into the family that RECTO_FAMILY names.
#include <cstddef>

#include "tests/fuzz/harness.hpp"

// NOLINTNEXTLINE(readability-identifier-naming): libFuzzer chose the name.
extern "C" int LLVMFuzzerTestOneInput(const char* bytes, std::size_t size) {
  recto::fuzz::RECTO_FAMILY({bytes, size});
  return 0;
}
