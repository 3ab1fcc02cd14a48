// What a job says about which of a take's tracks are kept, and what they are called.
#pragma once

#include <array>

#include "pipeline/job/recording_keys.hpp"

namespace recto {

struct Volume {
  std::array<double, 3> low, high;

  bool holds(const std::array<double, 3>& point) const {
    for (int axis = 0; axis < 3; ++axis) {
      if (point[axis] < low[axis] || point[axis] > high[axis]) return false;
    }
    return true;
  }
};

struct NamingSettings {
  std::optional<StatedName> label_from;  // A labelled trial.
  std::optional<Volume> volume;          // In the output's coordinates.
  std::optional<bool> drops_still;
  std::filesystem::path edits_folder;  // The job's own.
};

[[nodiscard]] NamingSettings read_naming_settings(const JobTable& take);

}  // namespace recto
