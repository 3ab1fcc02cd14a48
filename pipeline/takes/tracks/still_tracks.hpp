// Tracks that stand in one place through much of a take, as a reflection does.
#pragma once

#include "pipeline/takes/tracks/tracks.hpp"

namespace recto {

class StillTracks {
 public:
  explicit StillTracks(std::size_t tracks) : tracks_(tracks) {}

  // In the order of frames.
  void add(std::span<const TrajectorySample> samples);

  std::uint64_t samples_of(std::size_t track) const { return tracks_[track].count; }

  // For each track. A reflection that flickers is several tracks, which count together.
  [[nodiscard]] std::vector<bool> find() const;

  // The same without those that may be the subject's, such as on a foot that stays planted: all
  // where most of the take is still, and otherwise those that always lie among the moving points.
  [[nodiscard]] std::vector<bool> find_apart(const Tracks& tracks) const;

 private:
  using Point = std::array<double, 3>;
  struct Sums {
    FrameRange frames;
    std::uint64_t count = 0;
    Point start{}, last{}, offsets{};
    double squared_offsets = 0, squared_steps = 0;

    Point middle() const;
    double variance() const;
  };

  std::vector<Sums> tracks_;
};

}  // namespace recto
