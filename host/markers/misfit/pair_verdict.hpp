// What is wrong between two cameras, if anything. The size of a residual cannot tell, since sound
// keypoints miss by more than markers that are out of step. A fault is what can be undone.
#pragma once

#include "host/markers/misfit/clock_search.hpp"
#include "host/markers/misfit/free_geometry.hpp"

namespace recto {

struct PairEvidence {
  LogResiduals given;
  double given_px = NAN;
  double jitter_px = NAN;  // The part of it that changes from frame to frame.
  double chance_px = NAN;  // What unlabelled dots miss by when they are moved aside.
  bool is_measured = false;
  bool is_calm = true;          // No stretch misses by more than noise, or by enough to matter.
  bool is_implausible = false;  // It misses by more than sound views do.
  FreeGeometry geometry;        // Unless the residuals are mere noise.
  bool fits_other_geometry = false;
};

[[nodiscard]] PairEvidence measure_pair(const ViewPair& pair);

enum class PairFault { none, geometry, clock, unexplained };

struct PairVerdict {
  PairFault fault = PairFault::none;
  bool is_grave = false;  // If not, the points are only less exact than they could be.
  double given_px = NAN, mended_px = NAN;
  std::optional<FrameSpan> frames;  // Of a geometry that holds for only a part of the take.
  std::optional<ClockFit> clock;
};

[[nodiscard]] PairVerdict judge_pair(const ViewPair& pair, const PairEvidence& evidence);

}  // namespace recto
