// Which unlabelled dots of a frame show the same point.
#pragma once

#include <Eigen/Core>
#include <span>
#include <vector>

#include "host/markers/unlabelled/dot_rays.hpp"
#include "kernels/shared/backend.hpp"
#include "kernels/shared/epipolar_search.hpp"

namespace recto {

struct MatchingRig {
  std::span<const Camera> cameras;
  Rig rig;  // Facing the points.
  double noise_px = 1;
  double gate_px = 5;                      // No dot of a match lies further from the point's image.
  double pixel_size = 0;                   // In the world, where the points usually are.
  double certain_share = 0;                // Of the dots, those that are in certain matches.
  std::vector<std::vector<int>> partners;  // See choose_partners().
};

// How far a match shows a real point. It is the number of frames in which a track must find such a
// match before it is believed.
enum class Evidence {
  certain = 1,    // Chance does not explain it.
  fair = 3,       // Chance seldom does, or no further camera could see the point.
  slight = 10,    // Two views, among stray dots, of a point that a third camera should see.
  disputed = 30,  // Two views, one of which also fits another dot.
};

struct DotMatch {
  std::vector<int> dots;  // Their places in the frame.
  Eigen::Vector3d position;
  double variance;  // Of the position, summed over the axes.
  double cost;      // The sum of the dots' squared residuals in pixels.
  Evidence evidence;
};

// Only disputed matches share dots. Tracking decides between them.
struct MatchedFrame {
  DotFrame frame;
  std::vector<DotMatch> matches;
};

// A frame's result does not depend on the others.
class DotMatcher {
 public:
  DotMatcher(Backend& backend, const MatchingRig& rig);

  // Moves the frames into the result. They share their calls of the backend, and any number of
  // threads may call this.
  [[nodiscard]] std::vector<MatchedFrame> match(std::span<DotFrame> frames) const;

 private:
  Backend& backend_;
  const MatchingRig& rig_;
  std::vector<FundamentalMatrix> matrices_;
};

// Works on the frames in parallel.
[[nodiscard]] std::vector<MatchedFrame> match_dots(Backend& backend, const MatchingRig& rig,
                                                   std::vector<DotFrame> frames);

}  // namespace recto
