// The stages of a HeightSweep, in their order. Each takes as many columns as `Real` has lanes, and
// most walk down them, so that a window's rows stay in registers. What is not seen is not a number.
#pragma once

#include "kernels/shared/height_sweep.hpp"

namespace recto {

template <typename Real>
struct QuadLevels {
  Real top_left, top_right, bottom_left, bottom_right;
};

// `index` is a whole number below 2^24.
HOST_DEVICE QuadLevels<float> quad_at(const std::uint32_t* quads, float index) {
  const std::uint32_t quad = quads[int(index)];
  return {float(quad & 255), float(quad >> 8 & 255), float(quad >> 16 & 255), float(quad >> 24)};
}

// The parts of what is worked out at one height. Those of the first photo begin the sweep's room.
struct SweepSlice {
  const HeightSweep& sweep;
  float* first;

  HOST_DEVICE float* samples(int photo) const {
    return photo == 0 ? sweep.room
                      : tallies() + (3 * sweep.cells() + (photo - 1) * sweep.sample_floats());
  }
  HOST_DEVICE float* means() const { return sweep.room + sweep.sample_floats(); }
  HOST_DEVICE float* scales() const { return means() + sweep.cells(); }
  // The partners' squared scores: the best, the second and their sum.
  HOST_DEVICE float* tallies() const { return first; }
};

template <typename Real>
struct WindowPlace {
  Real x, y;
};

// A point that the photo cannot show goes far beyond the window, and takes the rows beside it.
template <typename Real>
HOST_DEVICE WindowPlace<Real> place_of_ray(const HeightSweep& sweep, const SweptPhoto& photo,
                                           float height, int ray) {
  const std::ptrdiff_t plane = sweep.ray_floats() / RayPlane::count;
  Real point[3], seen[3];
  RECTO_UNROLL
  for (int i = 0; i < 3; ++i) {
    point[i] = load_at<Real>(sweep.rays + (RayPlane::base + i) * plane + ray) +
               height * load_at<Real>(sweep.rays + (RayPlane::rise + i) * plane + ray);
  }
  RECTO_UNROLL
  for (std::ptrdiff_t i = 0; i < 3; ++i) {
    const float* row = photo.camera_from_local + 4 * i;
    seen[i] = row[0] * point[0] + (row[1] * point[1] + (row[2] * point[2] + row[3]));
  }
  const Real per_w = 1.0F / seen[2];
  MappedPoint<Real> px = to_pixel(photo.lens, seen[0] * per_w, seen[1] * per_w);
  const MaskOf<Real> valid =
      px.valid & (seen[2] > Real(0.0F)) & (abs(px.x) + abs(px.y) < Real(1e6F));
  return {select(valid, px.x, Real(-1e8F)), select(valid, px.y, Real(-1e8F))};
}

// Samples are taken from the middle grey, which keeps the sums of their squares precise.
template <typename Real>
HOST_DEVICE void resample_columns(const SweepSlice& slice, int height, int photo, int column) {
  const HeightSweep& sweep = slice.sweep;
  const SweptPhoto& own = sweep.photos[photo];
  const std::uint32_t* quads = sweep.quads + own.first_quad;
  const int columns = sweep.sample_columns(), ray_rows = sweep.ray_rows();
  const Real width = float(own.width), last_x = float(own.width - 1),
             last_y = float(own.height - 1);
  const float level = sweep.heights[height];
  float* sample = slice.samples(photo) + column;
  // Each loop works a step ahead of the next, so that none waits for a long chain of results.
  WindowPlace<Real> from = place_of_ray<Real>(sweep, own, level, column);
  WindowPlace<Real> to = place_of_ray<Real>(sweep, own, level, columns + column);
  for (int ray = 1; ray < ray_rows; ++ray) {
    Real rights[rows_per_ray], downs[rows_per_ray], indices[rows_per_ray];
    RECTO_UNROLL
    for (int row = 0; row < rows_per_ray; ++row) {
      const float share = float(row) / rows_per_ray;
      const Real x = clamped(from.x + share * (to.x - from.x), Real(0.0F), last_x);
      const Real y = clamped(from.y + share * (to.y - from.y), Real(0.0F), last_y);
      const Real left = floor(x), top = floor(y);
      rights[row] = x - left, downs[row] = y - top, indices[row] = top * width + left;
    }
    from = to;
    to = place_of_ray<Real>(sweep, own, level, lesser(ray + 1, ray_rows - 1) * columns + column);
    RECTO_UNROLL
    for (int row = 0; row < rows_per_ray; ++row, sample += columns) {
      QuadLevels<Real> quad = quad_at(quads, indices[row]);
      const Real upper = quad.top_left + rights[row] * (quad.top_right - quad.top_left);
      const Real lower = quad.bottom_left + rights[row] * (quad.bottom_right - quad.bottom_left);
      const Real grey = upper + downs[row] * (lower - upper);
      store_at(sample, select(grey > Real(0.0F), grey - 128.0F, Real(NAN)));
    }
  }
}

inline constexpr int sweep_window_side = 2 * sweep_window_reach + 1;
inline constexpr float sweep_window_cells = sweep_window_side * sweep_window_side;

// Sums over the last rows of a window. None is subtracted, so what is not a number leaves again.
template <typename Real>
struct RowsInWindow {
  Real partial[sweep_window_side - 1];

  HOST_DEVICE RowsInWindow() {
    RECTO_UNROLL
    for (Real& sum : partial) sum = 0.0F;
  }

  HOST_DEVICE Real with(Real row) {
    const Real whole = partial[0] + row;
    RECTO_UNROLL
    for (int i = 0; i < sweep_window_side - 2; ++i) partial[i] = partial[i + 1] + row;
    partial[sweep_window_side - 2] = row;
    return whole;
  }
};

// The sums of a window, as it moves down.
template <typename Real>
struct WindowMoments {
  RowsInWindow<Real> sums, squares;
  Real mean;    // Times the window's side, so that the product of two is their part in a sum of
                // products.
  Real spread;  // The sum of its squares about the mean.

  HOST_DEVICE void add_row(const float* samples) {
    Real sum = load_at<Real>(samples), square = sum * sum;
    RECTO_UNROLL
    for (int i = 1; i < sweep_window_side; ++i) {
      const Real value = load_at<Real>(samples + i);
      sum += value;
      square += value * value;
    }
    mean = sums.with(sum) * (1.0F / sweep_window_side);
    spread = squares.with(square) - mean * mean;
  }
};

template <typename Real>
HOST_DEVICE void normalise_reference(const SweepSlice& slice, int column) {
  const int side = slice.sweep.side, columns = slice.sweep.sample_columns();
  const Real noise = sweep_window_cells * slice.sweep.noise_variance;
  const float* sample = slice.samples(0) + column;
  WindowMoments<Real> window;
  for (int row = 1 - sweep_window_side; row < side; ++row, sample += columns) {
    window.add_row(sample);
    if (row < 0) continue;
    store_at(slice.means() + (row * side + column), window.mean);
    store_at(slice.scales() + (row * side + column), 1.0F / (window.spread + noise));
  }
}

// Partners that do not match all count alike, so those from which the cell is hidden cannot
// mislead. Squares need no root.
template <typename Real>
HOST_DEVICE void correlate_columns(const SweepSlice& slice, int photo, int column) {
  const HeightSweep& sweep = slice.sweep;
  const int side = sweep.side, columns = sweep.sample_columns();
  const Real noise = sweep_window_cells * sweep.noise_variance,
             chance = chance_score * chance_score;
  const float *a = slice.samples(0) + column, *b = slice.samples(photo) + column;
  const float *means = slice.means(), *scales = slice.scales();
  float *best = slice.tallies(), *second = best + sweep.cells(), *sum = second + sweep.cells();
  WindowMoments<Real> window;
  RowsInWindow<Real> products;
  for (int row = 1 - sweep_window_side; row < side; ++row, a += columns, b += columns) {
    window.add_row(b);
    Real product = load_at<Real>(a) * load_at<Real>(b);
    RECTO_UNROLL
    for (int i = 1; i < sweep_window_side; ++i)
      product += load_at<Real>(a + i) * load_at<Real>(b + i);
    product = products.with(product);
    if (row < 0) continue;
    const int cell = row * side + column;
    const Real shared = product - load_at<Real>(means + cell) * window.mean;
    Real square = shared * abs(shared) * load_at<Real>(scales + cell) / (window.spread + noise);
    square = select(square > chance, square, chance);
    if (photo == 1) {
      store_at(best + cell, square), store_at(second + cell, chance), store_at(sum + cell, square);
      continue;
    }
    const Real first = load_at<Real>(best + cell);
    store_at(best + cell, greater(first, square));
    store_at(second + cell, greater(load_at<Real>(second + cell), lesser(first, square)));
    store_at(sum + cell, square + load_at<Real>(sum + cell));
  }
}

template <typename Real>
HOST_DEVICE Real cost_of_leaving_prior(const HeightSweep& sweep, Real height, int cell) {
  const Real distance = abs(height - load_at<Real>(sweep.priors + cell));
  return lesser(distance * (sweep.prior_cost / sweep.prior_reach), Real(sweep.prior_cost));
}

// A score is an RMS of the partners' correlations.
template <typename Real>
HOST_DEVICE void cost_columns(const SweepSlice& slice, int height, int column, float* costs) {
  const HeightSweep& sweep = slice.sweep;
  const float level = sweep.heights[height], of_best = sweep.best_share / 2,
              of_all = (1 - sweep.best_share) / float(sweep.photo_count - 1);
  const float *best = slice.tallies(), *second = best + sweep.cells(),
              *sum = second + sweep.cells();
  for (int row = 0; row < sweep.side; ++row) {
    const int cell = row * sweep.side + column;
    const Real square = of_best * (load_at<Real>(best + cell) + load_at<Real>(second + cell)) +
                        of_all * load_at<Real>(sum + cell);
    store_at(costs + std::ptrdiff_t{row * sweep.height_count + height} * sweep.side + column,
             1.0F - sqrt(square) + cost_of_leaving_prior(sweep, Real(level), cell));
  }
}

// One cell further along a path. In all three arrays the heights are `stride` apart.
template <typename Real, bool Adds>
HOST_DEVICE void extend_path(const HeightSweep& sweep, const float* costs, float* sums, float* path,
                             std::ptrdiff_t stride, bool starts) {
  const int count = sweep.height_count;
  if (starts) {
    for (int height = 0; height <= count; ++height) store_at(path + height * stride, Real(0.0F));
  }
  const Real before = load_at<Real>(path + count * stride);
  const Real by_step = before + sweep.step_cost, slope = sweep.slope_cost;
  Real here = load_at<Real>(path), below = here, least = 1e30F;
  for (int height = 0; height < count; ++height) {
    const std::ptrdiff_t at = height * stride;
    const Real above = height + 1 < count ? load_at<Real>(path + at + stride) : here;
    const Real cost = (load_at<Real>(costs + at) - before) +
                      lesser(lesser(here, by_step), lesser(below, above) + slope);
    store_at(path + at, cost);
    store_at(sums + at, Adds ? cost + load_at<Real>(sums + at) : cost);
    least = lesser(least, cost);
    below = here, here = above;
  }
  store_at(path + count * stride, least);
}

// The paths decide on a height, but they favour whole steps, so the fraction is the costs' own.
// `lane` counts from 0.
template <typename Real>
HOST_DEVICE void choose_heights(const HeightSweep& sweep, const float* costs, const float* sums,
                                int row, int column, Real lane) {
  const int side = sweep.side, cell = row * side + column;
  const std::ptrdiff_t first = std::ptrdiff_t{row} * sweep.height_count * side + column;
  Real least = 1e30F, best = 0.0F;
  for (std::ptrdiff_t height = 0; height < sweep.height_count; ++height) {
    const Real sum = load_at<Real>(sums + first + height * side);
    best = select(sum < least, Real(float(height)), best);
    least = lesser(sum, least);
  }
  Real scores[3];
  RECTO_UNROLL
  for (int i = 0; i < 3; ++i) {
    const Real index =
        clamped(best + float(i - 1), Real(0.0F), Real(float(sweep.height_count - 1)));
    scores[i] = 1.0F - look_up(costs + first, index * float(side) + lane) +
                cost_of_leaving_prior(sweep, look_up(sweep.heights, index), cell);
  }
  const Real curvature = 2.0F * scores[1] - scores[0] - scores[2];
  const Real fraction = 0.5F * (scores[2] - scores[0]) / greater(curvature, Real(0.01F));
  float* found = sweep.found + cell;
  const std::ptrdiff_t plane = sweep.cells();
  store_at(found + FoundPlane::index * plane, best + clamped(fraction, Real(-0.75F), Real(0.75F)));
  store_at(found + FoundPlane::score * plane, scores[1]);
  store_at(found + FoundPlane::curvature * plane, curvature);
}

}  // namespace recto
