// A generated crowd of identical markers with known truth, for examples, tests and benchmarks.
#pragma once

#include <cstdint>
#include <map>
#include <span>
#include <vector>

#include "examples/markers/synthetic_rig.hpp"
#include "host/markers/unlabelled/dot_rays.hpp"

namespace recto {

struct CrowdSettings {
  int cameras = 8, markers = 50, frames = 120;
  double rate_hz = 120;
  Flaws flaws{.noise_px = 0.2, .missing_share = 0.2};
  int false_dots = 3;  // In each view.
};

using MarkerPaths = std::vector<std::vector<Eigen::Vector3d>>;  // By frame, then by marker.

struct Crowd {
  std::vector<Camera> cameras;
  MarkerPaths truth;
  std::vector<DotFrame> frames;
};

// The markers swing through a box of 2.4 x 2.4 x 1.8 m, in a ring of cameras, at up to 4 m/s.
[[nodiscard]] Crowd make_crowd(const CrowdSettings& settings);

// False dots fall among the true ones, where they do most harm. Frames count from 0.
[[nodiscard]] std::vector<DotFrame> observe_dots(std::span<const Camera> cameras,
                                                 const MarkerPaths& paths, Flaws flaws,
                                                 int false_dots);

// As CSV, with so many decimals.
[[nodiscard]] std::string dots_table(std::span<const Camera> cameras,
                                     std::span<const DotFrame> frames, int decimals);

// Compares tracked points with the truth. A point is its nearest marker's if that is within 5 mm
// and has no other point in the frame. Otherwise it is a ghost.
class CrowdScore {
 public:
  explicit CrowdScore(const MarkerPaths& truth);

  void add(std::int64_t frame, std::uint64_t track, const Eigen::Vector3d& position);

  double found_share() const { return found_ / double(is_found_.size()); }
  double ghost_share() const { return ghosts_ / (found_ + ghosts_); }
  int tracks() const { return int(markers_of_track_.size()); }
  // The share of all points that are of their track's commonest marker.
  double purity() const;

 private:
  const MarkerPaths& truth_;
  std::vector<bool> is_found_;
  std::map<std::uint64_t, std::map<std::size_t, int>> markers_of_track_;
  double found_ = 0, ghosts_ = 0;
};

}  // namespace recto
