// The similarity that takes a network onto points whose places are known, by their marks.
#pragma once

#include <map>
#include <optional>
#include <vector>

#include "host/block/network.hpp"

namespace recto {

// A known point that lies further than this share of their extent from a mark's ray is gross.
inline constexpr double gross_share = 0.03;

struct FrameFit {
  enum class Outcome {
    fitted,
    too_few,       // It takes three points that are not in line, and five marks in two photos.
    contradicted,  // Too many marks fit no similarity.
    mirrored,      // They would fit if the points were mirrored.
  };
  Outcome outcome = Outcome::too_few;
  Similarity known_from_network;
  std::vector<int> marked, misfits;  // The known points that the network has marks of.
};

// `known` is by mark. The network's marked tracks are placed without it.
[[nodiscard]] FrameFit fit_frame(const Network& network,
                                 const std::map<int, Eigen::Vector3d>& known);

// Of one or more points: about their diameter, whatever a few wild ones do.
[[nodiscard]] double extent_of(const std::vector<Eigen::Vector3d>& points);

}  // namespace recto
