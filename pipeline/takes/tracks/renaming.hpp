// New markers for stretches of a take's tracks.
#pragma once

#include <optional>

#include "pipeline/takes/tracks/tracks.hpp"

namespace recto {

struct Renaming {
  struct Stretch {
    std::int64_t first_frame;             // It lasts until the next one.
    std::optional<std::uint32_t> marker;  // None drops its samples.
  };

  std::vector<std::string> markers;
  std::vector<std::vector<Stretch>> tracks;  // Each in order, from its first sample on.

  // Each track is the marker of its own number.
  [[nodiscard]] static Renaming keeping(std::vector<std::string> markers);

  // Leaves out the markers that are not `is_used`, and drops their samples.
  void keep_only(const std::vector<bool>& is_used);

  // Those of the markers that have these names come first, in this order.
  void put_first(const std::vector<std::string>& names);

  // Hands on whole frames, in the order of frame and marker.
  void apply(const Tracks& from, const TrajectorySink& sink) const;

 private:
  // `order` lists the markers that stay.
  void reorder(const std::vector<std::uint32_t>& order);
};

}  // namespace recto
