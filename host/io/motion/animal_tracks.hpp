// Which of the tracks in different cameras show the same animal, as far as their names tell.
//
// SLEAP and DeepLabCut follow animals in each video alone. Tracks of one name are one animal. But
// where every camera shows a single animal, the names that a tracker made up do not matter: it may
// have started a new track after losing the animal, or given the first name to a false detection.
#pragma once

#include "host/io/motion/observations.hpp"

namespace recto {

struct AnimalTrack {
  std::uint16_t source;
  std::string name;  // Empty where nothing was tracked.
  OwnerKind kind;
  // OpenPose tracks nobody. A frame's most confident person has no name, and the next are 2, 3...
  bool is_ranked = false;
  std::vector<FrameRange> runs;  // In which it is seen. They may overlap, and come in any order.
  std::int64_t rows = 0;         // Of a table.
  std::uint32_t last_line = 0;

  void see(const Observation& seen);
  // DeepLabCut's owner of the points that belong to no animal.
  bool is_scenery() const { return kind == OwnerKind::individual && name == "single"; }
};

// Whether any camera shows two animals in one frame.
[[nodiscard]] bool shows_several_at_once(std::vector<AnimalTrack> tracks);

// The name of each track's animal, or nothing for a track that is left out.
// Throws if the cameras have no animal in common.
[[nodiscard]] std::vector<std::optional<std::string>> match_animals(
    std::vector<AnimalTrack> tracks, std::span<const ObservationSource> sources,
    std::vector<std::string>& warnings);

}  // namespace recto
