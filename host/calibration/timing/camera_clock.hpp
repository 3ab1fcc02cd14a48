// When a camera took its frames. The rig's frames are those of one of its cameras.
#pragma once

#include <cstdint>
#include <map>
#include <vector>

namespace recto::calibration {

// The camera shows the rig's frame n in its own frame n - lag_at(n).
struct CameraClock {
  struct Step {
    std::int64_t frame = 0;  // The rig's, from which it holds.
    int lost_frames = 0;     // Below 0 where the camera repeated some.

    bool operator==(const Step&) const = default;
  };

  double offset = 0;  // The lag at `origin`, before any step.
  double drift = 0;   // 1 less the camera's rate over the rig's.
  std::int64_t origin = 0;
  std::vector<Step> steps;
  std::map<std::int64_t, double> jitter;  // By the rig's frame, where frames come unevenly.

  [[nodiscard]] double lag_at(std::int64_t frame) const;
  [[nodiscard]] double rms_jitter() const;
  [[nodiscard]] bool is_constant() const { return drift == 0 && steps.empty() && jitter.empty(); }
  [[nodiscard]] bool is_in_step() const { return is_constant() && offset == 0; }

  bool operator==(const CameraClock&) const = default;
};

// The drifts between cameras of the usual rates, such as 25 and 30 or 30 and 60 frames a second.
[[nodiscard]] std::vector<double> usual_drifts();

// The nearest of those, or 0.
[[nodiscard]] double nominal_drift(double drift);

}  // namespace recto::calibration
