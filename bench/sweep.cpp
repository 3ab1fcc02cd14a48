// Prints the depth samples a second of the CPU's sweep, with its aggregation, on all cores:
//
//     bench_sweep PARTNERS
#include <fmt/core.h>

#include <chrono>
#include <cstdlib>

#include "host/base/parallel.hpp"
#include "host/relief/sweep/trial_tile.hpp"
#include "kernels/cpu/cpu_backend.hpp"

int main(int count, char** arguments) {
  using namespace recto;
  constexpr int side = 72, heights = 32, rounds = 1500;
  const int partners = count == 2 ? int(std::strtol(arguments[1], nullptr, 10)) : 0;
  if (partners < 1 || partners >= most_swept_photos) return 2;
  const std::unique_ptr<Backend> cpu = make_cpu_backend();
  std::vector<std::unique_ptr<TrialTile>> tiles(available_threads());
  for (auto& tile : tiles) tile = std::make_unique<TrialTile>(side, partners + 1, heights);
  const auto started = std::chrono::steady_clock::now();
  for_each_in_parallel(int(tiles.size()), [&](int i) {
    for (int round = 0; round < rounds; ++round) cpu->sweep(tiles[i]->sweep);
  });
  const std::chrono::duration<double> taken = std::chrono::steady_clock::now() - started;
  if (tiles[0]->rms_error() > 0.5) return 1;
  fmt::print("{}\n", double(tiles[0]->sweep.depth_samples()) * rounds * double(tiles.size()) /
                         taken.count());
}
