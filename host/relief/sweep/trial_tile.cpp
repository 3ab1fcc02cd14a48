#include "host/relief/sweep/trial_tile.hpp"

#include <cmath>

#include "host/relief/sweep/tile_sweep.hpp"

namespace recto {
namespace {

constexpr double trial_slope_x = 0.05, trial_slope_y = -0.03;

// Waves that never repeat together.
double trial_grey(double x, double y) {
  double grey = 128;
  for (int wave = 1; wave <= 12; ++wave) {
    const double angle = 2.4 * wave, frequency = 0.25 + 0.09 * wave;
    grey += 9 * std::sin(frequency * (x * std::cos(angle) + y * std::sin(angle)) + wave * wave);
  }
  return grey;
}

}  // namespace

TrialTile::TrialTile(int side, int photos, int heights) : sweep(sweep_of_side(side, 1)) {
  sweep.height_count = heights;
  for (int height = 0; height < heights; ++height) heights_.push_back(float(height));
  add_photo(0, 0);
  for (int photo = 1; photo < photos; ++photo)
    add_photo((photo % 2 == 0 ? -1 : 1) * (0.3 + 0.1 * photo), 0.1 * (photo - 2));
  const int rays = sweep.ray_floats() / RayPlane::count;
  rays_.resize(sweep.ray_floats());
  for (int ray = 0; ray < rays; ++ray) {
    const int column = ray % sweep.sample_columns(),
              row = ray / sweep.sample_columns() * rows_per_ray;
    rays_[ray] = float(column - sweep_window_reach);
    rays_[rays + ray] = float(row - sweep_window_reach);
    rays_[(RayPlane::rise + 2) * rays + ray] = 1;
  }
  priors.resize(sweep.cells(), 1e30F);
  found_.resize(std::size_t{FoundPlane::count} * sweep.cells());
  room_.resize(sweep.room_floats());
  sweep.heights = heights_.data(), sweep.rays = rays_.data();
  sweep.quads = quads.data(), sweep.quad_count = int(quads.size());
  sweep.priors = priors.data();
  sweep.found = found_.data(), sweep.room = room_.data();
}

double TrialTile::true_height(double column, double row) const {
  return sweep.height_count / 2.0 + trial_slope_x * (column - sweep.side / 2.0) +
         trial_slope_y * (row - sweep.side / 2.0);
}

// A point's pixel is its place, moved by the slant for each unit of height and by a margin.
void TrialTile::add_photo(double slant_x, double slant_y) {
  const int margin = 2 * sweep_group + int(std::hypot(slant_x, slant_y) * sweep.height_count);
  const int side = sweep.side + 2 * margin;
  Image pixels(side, side, {1, 1});
  for (int y = 0; y < side; ++y) {
    for (int x = 0; x < side; ++x) {
      const double height = true_height(x - margin, y - margin) /
                            (1 + trial_slope_x * slant_x + trial_slope_y * slant_y);
      const double grey = trial_grey(x - margin - slant_x * height, y - margin - slant_y * height);
      pixels.view().row(y)[x] = std::uint8_t(std::lround(grey * (0.9 + 0.1 * slant_x)));
    }
  }
  const auto shift = float(margin + 1);
  sweep.photos[sweep.photo_count++] = {
      {1, 0, float(slant_x), shift, 0, 1, float(slant_y), shift, 0, 0, 0, 1},
      {},
      int(quads.size()),
      side + 1,
      side + 1};
  append_quads(pixels.view(), quads);
}

float TrialTile::found(int plane, int column, int row) const {
  return found_[(plane * sweep.side + row) * sweep.side + column];
}

double TrialTile::rms_error() const {
  double squares = 0;
  for (int row = 0; row < sweep.side; ++row) {
    for (int column = 0; column < sweep.side; ++column)
      squares += std::pow(found(FoundPlane::index, column, row) - true_height(column, row), 2);
  }
  return std::sqrt(squares / sweep.cells());
}

}  // namespace recto
