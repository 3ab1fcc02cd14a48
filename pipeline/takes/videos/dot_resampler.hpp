// Unlabelled dots at a clock's whole frames, from a video whose frames fall between them.
#pragma once

#include <cstdint>
#include <deque>
#include <functional>
#include <span>
#include <vector>

#include "host/markers/unlabelled/dot_finder.hpp"

namespace recto {

using DotSink = std::function<void(std::int64_t frame, std::span<const FoundDot>)>;

// A frame at a whole place is handed on as it is. Elsewhere each dot is followed through up to four
// frames and interpolated, and one that cannot be followed without doubt is left out.
class DotResampler {
 public:
  DotResampler(double longest_step_px, DotSink sink)
      : longest_step_px_(longest_step_px), sink_(std::move(sink)) {}

  // In the order of their places. Nothing is interpolated across a gap.
  void add(double place, bool follows_gap, std::vector<FoundDot> dots);
  void finish();

 private:
  struct Shot {
    double place = 0;
    std::vector<FoundDot> dots;
    std::vector<int> before, after;  // The same dot in those frames, or -1.
  };

  void link(std::size_t at);
  void hand_on(std::size_t at);

  double longest_step_px_;
  DotSink sink_;
  std::deque<Shot> shots_;
  bool is_linked_ = false;
  std::int64_t next_frame_ = 0;
};

}  // namespace recto
