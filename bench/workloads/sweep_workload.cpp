// A relief's sweep and its aggregation, on tiles that are in memory already.
#include "bench/workloads/workloads.hpp"
#include "host/base/parallel.hpp"
#include "host/relief/sweep/trial_tile.hpp"

namespace recto {

void measure_sweep(const BenchSetup& setup, Scoreboard& board) {
  const int side = setup.rehearses ? 16 : 72, heights = setup.rehearses ? 8 : 32,
            rounds = setup.times(100);
  std::vector<std::unique_ptr<TrialTile>> tiles(setup.times(available_threads()));
  for (auto& tile : tiles) tile = std::make_unique<TrialTile>(side, 5, heights);
  const auto sweep_all = [&] {
    for_each_in_parallel(int(tiles.size()), [&](int i) {
      for (int round = 0; round < rounds; ++round) setup.backend().sweep(tiles[i]->sweep);
    });
  };
  const Measurement row = measure(
      {"relief_sweep", "kernel", "Sweeping 4 partners at 32 heights, with copies", "Msamples/s"},
      1e-6 * double(tiles[0]->sweep.depth_samples()) * rounds * double(tiles.size()),
      setup.times(5), by_the_clock(sweep_all));
  require_right(tiles.back()->rms_error() < 0.25, row);
  board.add(row, "memory_copy", 1e-3 * sizeof(std::uint32_t));
}

}  // namespace recto
