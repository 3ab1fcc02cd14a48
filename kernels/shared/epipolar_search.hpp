// The heavy step of matching unlabelled dots: for each seed dot of one camera, the dots of another
// camera that lie nearest to its epipolar line.
//
// Distances are Sampson's: to first order, how far the two dots must move in all, in pixels, for
// their rays to meet.
#pragma once

#include <cstddef>

#include "kernels/shared/texel_batch.hpp"

namespace recto {

inline constexpr int seeds_per_task = 16;  // The widest vector of floats.
inline constexpr int neighbours_per_seed = 4;

// Row-major: dot' * matrix * seed is 0 where the two rays meet.
struct FundamentalMatrix {
  float at[9];
};

// Some seeds in a row against all dots of one view.
struct EpipolarTask {
  int first_seed, seed_count, first_dot, dot_count, matrix;
};

// A neighbour's `dot` counts from the task's first one, and is -1 where there is no neighbour.
enum class NeighbourField { dot, squared_px, count };

// Neighbours are ranked from the nearest.
HOST_DEVICE std::size_t neighbour_slot(int task, int seed, int rank, NeighbourField field) {
  const std::size_t neighbour = std::size_t(task) * neighbours_per_seed + rank;
  return (neighbour * int(NeighbourField::count) + int(field)) * seeds_per_task + seed;
}

struct EpipolarSearch {
  // Seeds and dots alike, free of distortion. `pixel_area` is a squared pixel in their units.
  const float *u = nullptr, *v = nullptr, *pixel_area = nullptr;
  int dot_count = 0;  // With enough padding for the last task's seeds.
  const FundamentalMatrix* matrices = nullptr;
  int matrix_count = 0;
  const EpipolarTask* tasks = nullptr;
  int task_count = 0;
  float gate_px = 1;
  float* neighbours = nullptr;  // See neighbour_slot().

  HOST_DEVICE std::size_t neighbour_values() const {
    return neighbour_slot(task_count, 0, 0, NeighbourField::dot);
  }
};

// A fraction, so that the many dots that are too far need no division.
template <typename Real>
struct SampsonDistance {
  Real squared, per_squared_px;

  HOST_DEVICE Real squared_px() const { return squared / per_squared_px; }
};

// Where a seed's ray runs in another camera.
template <typename Real>
struct EpipolarLine {
  const float* f;
  Real by_u, by_v, offset, norm, seed_area;

  HOST_DEVICE EpipolarLine(const FundamentalMatrix& matrix, Real u, Real v, Real pixel_area)
      : f(matrix.at),
        by_u(f[0] * u + f[1] * v + f[2]),
        by_v(f[3] * u + f[4] * v + f[5]),
        offset(f[6] * u + f[7] * v + f[8]),
        norm(by_u * by_u + by_v * by_v),
        seed_area(pixel_area) {}

  HOST_DEVICE SampsonDistance<Real> distance_to(float u, float v, float pixel_area) const {
    const float back_u = f[0] * u + f[3] * v + f[6], back_v = f[1] * u + f[4] * v + f[7];
    const Real off = by_u * u + by_v * v + offset;
    return {off * off, norm * pixel_area + seed_area * (back_u * back_u + back_v * back_v)};
  }
};

template <typename Real>
struct NearestDots {
  Real dot[neighbours_per_seed], squared_px[neighbours_per_seed];

  HOST_DEVICE void insert(Real new_dot, Real new_squared_px) {
    RECTO_UNROLL
    for (int rank = 0; rank < neighbours_per_seed; ++rank) {
      const MaskOf<Real> is_nearer = new_squared_px < squared_px[rank];
      const Real other_dot = dot[rank], other_squared_px = squared_px[rank];
      dot[rank] = select(is_nearer, new_dot, other_dot);
      squared_px[rank] = select(is_nearer, new_squared_px, other_squared_px);
      new_dot = select(is_nearer, other_dot, new_dot);
      new_squared_px = select(is_nearer, other_squared_px, new_squared_px);
    }
  }
};

// Searches for a task's seeds from `seed` on, one for each lane.
template <typename Real>
HOST_DEVICE void search_lanes(const EpipolarSearch& search, int task_index, int seed) {
  const EpipolarTask task = search.tasks[task_index];
  if (seed >= task.seed_count) return;
  const FundamentalMatrix matrix = search.matrices[task.matrix];
  EpipolarLine<Real> line(matrix, load_at<Real>(search.u + task.first_seed + seed),
                          load_at<Real>(search.v + task.first_seed + seed),
                          load_at<Real>(search.pixel_area + task.first_seed + seed));

  NearestDots<Real> nearest;
  RECTO_UNROLL
  for (int rank = 0; rank < neighbours_per_seed; ++rank) {
    nearest.dot[rank] = -1.0F;
    nearest.squared_px[rank] = search.gate_px * search.gate_px;
  }
  for (int dot = 0; dot < task.dot_count; ++dot) {
    const int at = task.first_dot + dot;
    SampsonDistance<Real> distance =
        line.distance_to(search.u[at], search.v[at], search.pixel_area[at]);
    if (any(distance.squared <
            nearest.squared_px[neighbours_per_seed - 1] * distance.per_squared_px)) {
      nearest.insert(Real(float(dot)), distance.squared_px());
    }
  }
  RECTO_UNROLL
  for (int rank = 0; rank < neighbours_per_seed; ++rank) {
    using enum NeighbourField;
    store_at(search.neighbours + neighbour_slot(task_index, seed, rank, dot), nearest.dot[rank]);
    store_at(search.neighbours + neighbour_slot(task_index, seed, rank, squared_px),
             nearest.squared_px[rank]);
  }
}

}  // namespace recto
