// The points of a whole take that fit their views worst, with one for each marker.
#pragma once

#include <memory>
#include <span>
#include <vector>

#include "host/io/motion/trajectories.hpp"

namespace recto {

// A point that was filled in, or that another system solved, has no error in pixels.
[[nodiscard]] bool has_pixel_error(const TrajectorySample& sample);

class WorstPoints {
 public:
  struct Entry {
    TrajectorySample point;
    std::shared_ptr<const std::vector<TrajectorySample>> frame;  // All points at that moment.
  };

  void add(std::span<const TrajectorySample> frame);

  // Those of the ten worst markers, the worst first. Of equal points, the earliest counts.
  const std::vector<Entry>& entries() const { return entries_; }

 private:
  std::vector<Entry> entries_;
};

}  // namespace recto
