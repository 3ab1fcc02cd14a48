// When a camera took each of its frames.
//
// A *tick* counts the frames that the camera should have taken, so a dropped frame leaves one out.
// A *time* counts the frames of the take, with fractions.
#pragma once

#include <array>
#include <optional>
#include <vector>

#include "host/markers/misfit/footage.hpp"

namespace recto {

struct FrameShift {
  std::int64_t frame;  // From which it holds.
  std::int64_t ticks;  // All that were dropped before it, less those that were repeated.
};

// In frames: the offset in the middle of the recording, the drift from there to its end, and sine
// waves for a rate that wanders.
inline constexpr int clock_term_count = 6;
using ClockTerms = std::array<double, clock_term_count>;

struct CameraClock {
  FrameSpan frames;
  std::vector<FrameShift> shifts;  // In order.
  ClockTerms terms{};

  std::int64_t tick_of(std::int64_t frame) const;
  std::optional<std::int64_t> frame_of(std::int64_t tick) const;
  double time_of(double tick) const;
  double tick_at(double time) const;
  double time_of_frame(std::int64_t frame) const { return time_of(double(tick_of(frame))); }

  // What each term adds to the time of that tick.
  ClockTerms basis(double tick) const;
  // The mean time from one tick to the next.
  double period() const { return 1 + terms[1] / half_length(); }
  double middle() const { return double(frames.first) + half_length(); }
  double half_length() const { return double(frames.count()) / 2; }

  void set_line(double tick, double time, double period);
  // That many more frames are missing before `frame`.
  void drop(std::int64_t frame, std::int64_t count);
  std::int64_t dropped_at(std::size_t shift) const;

  bool wanders() const;
  // Whether every frame falls on a whole time.
  bool is_whole() const;
  bool changes_nothing() const { return shifts.empty() && terms == ClockTerms{}; }
};

}  // namespace recto
