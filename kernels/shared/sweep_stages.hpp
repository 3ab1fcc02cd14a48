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

// The parts of what is worked out at one height.
struct SweepSlice {
  const HeightSweep& sweep;
  float* first;

  HOST_DEVICE float* means(int photo) const {
    return first + std::ptrdiff_t{photo} * sweep.photo_floats();
  }
  HOST_DEVICE float* scales(int photo) const { return means(photo) + sweep.cells(); }
  HOST_DEVICE float* samples(int photo) const { return scales(photo) + sweep.cells(); }
  HOST_DEVICE float* squares() const { return means(sweep.photo_count); }
  HOST_DEVICE float* weights() const { return squares() + sweep.cells(); }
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
               height * load_at<Real>(sweep.rays + (RayPlane::normal + i) * plane + ray);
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
  WindowPlace<Real> from = place_of_ray<Real>(sweep, own, level, column);
  for (int ray = 1; ray < ray_rows; ++ray) {
    WindowPlace<Real> to = place_of_ray<Real>(sweep, own, level, ray * columns + column);
    RECTO_UNROLL
    for (int row = 0; row < rows_per_ray; ++row, sample += columns) {
      const float share = float(row) / rows_per_ray;
      const Real x = clamped(from.x + share * (to.x - from.x), Real(0.0F), last_x);
      const Real y = clamped(from.y + share * (to.y - from.y), Real(0.0F), last_y);
      const Real left = floor(x), top = floor(y);
      QuadLevels<Real> quad = quad_at(quads, top * width + left);
      const Real upper = quad.top_left + (x - left) * (quad.top_right - quad.top_left);
      const Real lower = quad.bottom_left + (x - left) * (quad.bottom_right - quad.bottom_left);
      const Real grey = upper + (y - top) * (lower - upper);
      store_at(sample, select(grey > Real(0.0F), grey - 128.0F, Real(NAN)));
    }
    from = to;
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

// A window's scale is what makes the sum of its squares about the mean 1, but for noise. Its mean
// is stored so that the product of two is their part in a sum of products.
template <typename Real>
HOST_DEVICE void normalise_columns(const SweepSlice& slice, int photo, int column) {
  const int side = slice.sweep.side, columns = slice.sweep.sample_columns();
  const Real noise = sweep_window_cells * slice.sweep.noise_variance;
  const float* sample = slice.samples(photo) + column;
  float *means = slice.means(photo), *scales = slice.scales(photo);
  RowsInWindow<Real> sums, squares;
  for (int row = 1 - sweep_window_side; row < side; ++row, sample += columns) {
    Real sum = load_at<Real>(sample), square = sum * sum;
    RECTO_UNROLL
    for (int i = 1; i < sweep_window_side; ++i) {
      const Real value = load_at<Real>(sample + i);
      sum += value;
      square += value * value;
    }
    const Real mean = sums.with(sum) * (1.0F / sweep_window_side);
    const Real spread = squares.with(square) - mean * mean;
    if (row < 0) continue;
    store_at(means + row * side + column, mean);
    store_at(scales + row * side + column, 1.0F / sqrt(spread + noise));
  }
}

// Pairs that do not match all count alike, so those that something hides cannot mislead.
template <typename Real>
HOST_DEVICE void correlate_columns(const SweepSlice& slice, int height, int pair, int column) {
  const HeightSweep& sweep = slice.sweep;
  const auto [first, second, weight] = sweep.pairs[pair];
  const int side = sweep.side, columns = sweep.sample_columns(), cells = sweep.cells();
  const Real level = sweep.heights[height], full = weight, hidden = weight * sweep.hidden_weight;
  const float *a = slice.samples(first) + column, *b = slice.samples(second) + column;
  const float *of_a = slice.means(first), *of_b = slice.means(second);
  const float* horizon_a = sweep.horizons + std::ptrdiff_t{first} * cells;
  const float* horizon_b = sweep.horizons + std::ptrdiff_t{second} * cells;
  float *squares = slice.squares(), *weights = slice.weights();
  RowsInWindow<Real> products;
  for (int row = 1 - sweep_window_side; row < side; ++row, a += columns, b += columns) {
    Real product = load_at<Real>(a) * load_at<Real>(b);
    RECTO_UNROLL
    for (int i = 1; i < sweep_window_side; ++i)
      product += load_at<Real>(a + i) * load_at<Real>(b + i);
    product = products.with(product);
    if (row < 0) continue;
    const int cell = row * side + column;
    const Real correlation = (product - load_at<Real>(of_a + cell) * load_at<Real>(of_b + cell)) *
                             load_at<Real>(of_a + cells + cell) *
                             load_at<Real>(of_b + cells + cell);
    const Real horizon = greater(load_at<Real>(horizon_a + cell), load_at<Real>(horizon_b + cell));
    const Real own =
        select(correlation == correlation, select(level >= horizon, full, hidden), Real(0.0F));
    const Real score = select(correlation > Real(chance_score), correlation, Real(chance_score));
    const Real square = own * score * score;
    store_at(squares + cell, pair == 0 ? square : square + load_at<Real>(squares + cell));
    store_at(weights + cell, pair == 0 ? own : own + load_at<Real>(weights + cell));
  }
}

template <typename Real>
HOST_DEVICE Real cost_of_leaving_prior(const HeightSweep& sweep, Real height, int cell) {
  const Real distance = abs(height - load_at<Real>(sweep.priors + cell));
  return lesser(distance * (sweep.prior_cost / sweep.prior_reach), Real(sweep.prior_cost));
}

// A score is the pairs' RMS correlation, which leans to those that match.
template <typename Real>
HOST_DEVICE void cost_columns(const SweepSlice& slice, int height, int column, float* costs) {
  const HeightSweep& sweep = slice.sweep;
  const float chance = sweep.chance_weight, level = sweep.heights[height];
  for (int row = 0; row < sweep.side; ++row) {
    const int cell = row * sweep.side + column;
    const Real square =
        (load_at<Real>(slice.squares() + cell) + chance * chance_score * chance_score) /
        (load_at<Real>(slice.weights() + cell) + chance);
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
