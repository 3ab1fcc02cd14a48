#pragma once

#include <cstdint>

namespace recto {

[[nodiscard]] const char* version();

// Of all the source code that makes results, so it changes with every upgrade that can alter one.
[[nodiscard]] std::uint64_t source_hash();

}  // namespace recto
