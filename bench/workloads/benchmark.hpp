// `recto bench`. Both functions print their tables on the standard output.
#pragma once

#include <string>
#include <utility>
#include <vector>

#include "pipeline/run/devices.hpp"

namespace recto {

struct BenchOptions {
  std::string json;               // Also write the figures there, unless it is empty.
  std::vector<std::string> real;  // Photos to work on, in place of a generated one.
  std::string gpu_decoder = "auto";
  bool rehearse = false;
};

// `machine` has pairs of a subject and what this machine has.
void run_benchmark(Devices& devices, const BenchOptions& options,
                   const std::vector<std::pair<std::string, std::string>>& machine);

void compare_bench_files(const std::string& first_path, const std::string& second_path);

}  // namespace recto
