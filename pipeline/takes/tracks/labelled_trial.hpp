// The trial that a take's `label_from` names.
#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "host/io/motion/trajectories.hpp"
#include "host/markers/labels/marker_set.hpp"

namespace recto {

struct LabelledTrial {
  std::filesystem::path file;
  std::vector<std::string> names;
  std::vector<labels::Posture> postures;  // Spread evenly over it.
  std::string units;                      // Empty if it does not state them.

  [[nodiscard]] labels::MarkerSet marker_set(double scale) const;
};

inline labels::Spot spot_of(const TrajectorySample& sample, const TrajectorySample& origin) {
  return (Eigen::Vector3d(sample.position.data()) - Eigen::Vector3d(origin.position.data()))
      .cast<float>();
}

// Passes over markers that have no real name or no sample, or only repeat another.
[[nodiscard]] LabelledTrial read_labelled_trial(const std::filesystem::path& file,
                                                std::vector<std::string>& warnings);

}  // namespace recto
