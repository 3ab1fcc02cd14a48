#pragma once

#include <memory>
#include <string>
#include <vector>

#include "kernels/shared/backend.hpp"

namespace recto {

// SIMD loops on TBB's threads, in the best instruction set that the processor has.
[[nodiscard]] std::unique_ptr<Backend> make_cpu_backend();

// The compiled instruction sets that this processor can run, best first.
[[nodiscard]] std::vector<std::string> instruction_sets();

// Those that it cannot.
[[nodiscard]] std::vector<std::string> missing_instruction_sets();

// For tests and benchmarks: makes the whole process use one of them, or with "" the best again.
void use_instruction_set(const std::string& name);

}  // namespace recto
