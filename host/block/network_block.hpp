// A network, or a part of it, as the adjuster takes it.
#pragma once

#include <span>
#include <vector>

#include "host/block/network.hpp"
#include "host/geometry/adjustment.hpp"

namespace recto {

struct NetworkFreedom {
  LensTerms terms;  // Of those that each lens allows.
  // Weighs all views alike, and as loosely as a network needs that is still growing.
  bool is_rough = false;
  double soft_limit = 1e3;      // In sigmas.
  std::span<const int> photos;  // That may move. All do if there are none.
};

// Its noise is 1, and its points are the tracks in their given order. Faint priors hold the frame
// and the points where nothing else does. Each camera turns about its own centre.
struct NetworkBlock {
  Block block;
  std::vector<int> photos, tracks;  // Of its cameras and its points.
  int control_points = 0;

  NetworkBlock(const Network& network, std::vector<int> placed_tracks,
               const NetworkFreedom& freedom);

  // Returns the cost.
  double adjust(Network& network, const AdjustmentLimits& limits);

  // Observations less unknowns, in a frame that control or else seven unknowns fix.
  [[nodiscard]] double redundancy() const;
};

inline const LensTerms rough_terms = focal_term | k1_term | k2_term;

// On a sample of its tracks, after which all are placed anew.
void adjust_roughly(Network& network, LensTerms terms = rough_terms);

}  // namespace recto
