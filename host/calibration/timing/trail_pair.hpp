// How well two cameras' trails agree at a given clock, with their geometry fitted anew each time.
#pragma once

#include <span>
#include <vector>

#include "host/calibration/timing/camera_clock.hpp"
#include "host/calibration/timing/trail.hpp"

namespace recto::calibration {

// Fewer shared frames fit some geometry at any lag.
inline constexpr int least_timed_frames = 12;

struct ClockTrial {
  CameraClock clock;
  Eigen::Matrix3d fundamental = Eigen::Matrix3d::Zero();
  double residual = INFINITY;  // The geometric mean of the epipolar ones, in the trails' spread.
  int frames = 0;              // That both cameras saw.
};

class TrailPair {
 public:
  struct Moment {
    std::int64_t frame;  // The rig's.
    KeyPoints keys;
  };

  // The first camera's clock is known, and the second's is sought.
  TrailPair(const Trail& first, const CameraClock& first_clock, const Trail& second);

  // What the first camera saw, without its rests.
  const std::vector<Moment>& moments() const { return moments_; }
  const Trail& second() const { return second_; }

  // With `rival`, only in the frames that this clock pairs too.
  [[nodiscard]] ClockTrial trial(const CameraClock& clock,
                                 const CameraClock* rival = nullptr) const;

  // Infinite where the second camera saw nothing.
  [[nodiscard]] double squared_residual(const Eigen::Matrix3d& fundamental, const Moment& moment,
                                        double lag) const;

 private:
  std::vector<Moment> moments_;
  const Trail& second_;
  bool is_reversible_;
};

// Residuals below this share of the spread count alike.
inline constexpr double least_trail_residual = 5e-4;

}  // namespace recto::calibration
