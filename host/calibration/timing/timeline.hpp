// A recording in each camera's own frames, with its dots followed from one frame to the next.
#pragma once

#include <optional>
#include <span>
#include <vector>

#include "host/calibration/recording.hpp"
#include "host/calibration/timing/camera_clock.hpp"

namespace recto::calibration {

class Timeline {
 public:
  Timeline(Recording recording, int camera_count);
  Timeline(const Timeline&) = delete;  // Its shots point into its recording.
  Timeline& operator=(const Timeline&) = delete;

  // With its readings, and its dots' velocities.
  const Recording& as_recorded() const { return recording_; }

  // False for photos, and for frames that were picked too far apart to show the motion between.
  bool is_continuous(int camera) const { return cameras_[camera].is_continuous; }

  // The same in the rig's frames. Between a camera's frames its dots are interpolated, and those
  // that have no steady path there are left out.
  [[nodiscard]] Recording resampled(std::span<const CameraClock> clocks) const;

 private:
  struct Node {
    Eigen::Vector2d px;
    int before = -1, after = -1;  // The same marker in the adjacent frames.
  };
  struct Shot {
    std::int64_t number;
    const View* view;
    int first_node;
  };
  struct CameraPaths {
    std::vector<Shot> shots;
    std::vector<Node> nodes;  // One for each dot of each shot.
    double usual_step_px = 0, usual_swerve_px = 0;
    bool is_continuous = false;

    void link(const Target& target);
    void link_labelled(const Target& target, const Shot& one, const Shot& next);
    void link_unlabelled(const Shot& before, const Shot& shot, const Shot& after);
    // Nothing unless its neighbours show a steady path.
    std::optional<Eigen::Vector2d> swerve_at(int node) const;
    std::optional<Eigen::Vector2d> slow_velocity_at(int node) const;
    std::optional<Dot> moved(Dot dot, int node, double frames) const;
  };

  Recording recording_;
  std::vector<CameraPaths> cameras_;
};

}  // namespace recto::calibration
