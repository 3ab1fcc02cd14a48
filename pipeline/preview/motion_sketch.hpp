// A take of any length, reduced to what a page can draw.
#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "host/io/motion/trajectories.hpp"
#include "pipeline/preview/worst_points.hpp"
#include "pipeline/results/take_result.hpp"

namespace recto {

// The frames are cut into at most 1,200 steps. Of each marker it keeps, for each step, the number
// of frames in which it was solved and its first position. With many markers the steps grow
// longer, so that memory does not.
class MotionSketch {
 public:
  // `up` is in the axes of the samples.
  MotionSketch(TrajectoryHeader header, const std::array<double, 3>& up);

  // Whole frames, in their order.
  void add(std::span<const TrajectorySample> samples);

  // Of every point that was added, however long the steps are.
  [[nodiscard]] std::vector<WorstPointResult> worst_points() const;

  // For Preview::add_data("motion", ...).
  [[nodiscard]] std::string json() const;

 private:
  struct Visit {
    int step = 0, frames = 0;
    std::array<double, 3> position{};
  };
  struct Errors {
    std::int64_t points = 0, measured = 0;  // A filled point has no error in pixels.
    double squares_px = 0, worst_px = 0;

    void add(const TrajectorySample& sample);
    double rms_px() const { return std::sqrt(squares_px / double(measured)); }
  };
  struct Track {
    std::int64_t frames = 0, last_frame = 0, gaps = 0, longest_gap = 0;
    std::vector<Visit> visits;
    Errors errors;
  };

  void add_point(const TrajectorySample& sample);
  void double_steps();
  std::vector<std::size_t> drawn_markers() const;
  StoredJson track_json(std::size_t marker, const std::array<double, 3>& origin) const;

  TrajectoryHeader header_;
  std::array<double, 3> up_;
  std::int64_t step_frames_;
  std::vector<Track> tracks_;
  std::vector<Errors> errors_;
  std::size_t visits_ = 0;
  WorstPoints worst_;
};

}  // namespace recto
