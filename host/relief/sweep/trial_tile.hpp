// A generated tile with a known relief, on which a device's sweep is tested and timed. Lengths are
// in cells, and its photos look at it along parallel rays from a row of directions.
#pragma once

#include <vector>

#include "kernels/shared/backend.hpp"
#include "kernels/shared/height_sweep.hpp"

namespace recto {

class TrialTile {
 public:
  TrialTile(int side, int photos, int heights);
  TrialTile(const TrialTile&) = delete;
  TrialTile& operator=(const TrialTile&) = delete;

  // A slanting plane.
  [[nodiscard]] double true_height(double column, double row) const;

  // These are of the last time that a backend ran the sweep.
  [[nodiscard]] float found(int plane, int column, int row) const;
  [[nodiscard]] double rms_error() const;

  HeightSweep sweep;
  std::vector<std::uint32_t> quads;
  std::vector<float> priors;

 private:
  void add_photo(double slant_x, double slant_y);

  std::vector<float> heights_, rays_, found_, room_;
};

}  // namespace recto
