// A prefix sum over the threads of one block.
#pragma once

#include "kernels/cuda/jpeg/scan.hpp"
#include "kernels/cuda/launch.cuh"

namespace recto {
namespace {

__shared__ Tally warp_tallies[scan_threads / warp_lanes];

ON_CARD Tally operator+(const Tally& earlier, const Tally& later) {
  if ((later.count & Tally::restarted) != 0) return later;
  return {earlier.count + later.count,
          {earlier.sums[0] + later.sums[0], earlier.sums[1] + later.sums[1],
           earlier.sums[2] + later.sums[2]}};
}

// Of the lane that is so many before this one, or zero. Only the first `Sums` of its sums are used.
template <int Sums>
ON_CARD Tally from_earlier_lane(const Tally& own, unsigned lanes) {
  Tally other{__shfl_up_sync(whole_warp, own.count, lanes)};
  RECTO_UNROLL
  for (int i = 0; i < Sums; ++i) other.sums[i] = __shfl_up_sync(whole_warp, own.sums[i], lanes);
  return threadIdx.x % warp_lanes < lanes ? Tally{} : other;
}

struct Prefix {
  Tally before, total;
};

// Every thread of the block must call it.
template <int Sums = 3>
ON_CARD Prefix prefix_in_block(Tally tally) {
  RECTO_UNROLL
  for (unsigned lanes = 1; lanes < warp_lanes; lanes *= 2) {
    tally = from_earlier_lane<Sums>(tally, lanes) + tally;
  }
  const unsigned own_warp = threadIdx.x / warp_lanes;
  if (threadIdx.x % warp_lanes == warp_lanes - 1) warp_tallies[own_warp] = tally;
  Prefix prefix{from_earlier_lane<Sums>(tally, 1), {}};
  __syncthreads();  // Every warp's tally is written.
  for (unsigned warp = 0; warp < scan_threads / warp_lanes; ++warp) {
    if (warp == own_warp) prefix.before = prefix.total + prefix.before;
    prefix.total = prefix.total + warp_tallies[warp];
  }
  __syncthreads();  // They are all read, before another call writes them.
  return prefix;
}

}  // namespace
}  // namespace recto
