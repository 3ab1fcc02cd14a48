// From the features of photos to groups of oriented photos, each in a frame of its own. No mark
// takes part, so the result holds however the marks change.
#pragma once

#include <vector>

#include "host/block/network.hpp"
#include "host/ties/tie_source.hpp"

namespace recto {

// Why a photo is not in the same group as another.
struct TieTrouble {
  enum class Cause {
    no_match,
    too_little,  // What it shares with `partner` is not seen by a third photo.
    one_spot,    // As `partner`.
    undecided,   // `partner` and `rival` contradict the rest of its group, which is refused.
  };
  Cause cause = Cause::no_match;
  int partner = -1, rival = -1, matches = 0;
  float x_px = 0, y_px = 0;  // The middle of the matches, in this photo.
};

struct TiedPhotos {
  std::vector<Network> groups;       // The largest first. Their views have sigmas that hold.
  std::vector<TieTrouble> troubles;  // For each photo, with its best match outside its group.
};

// `start` has the lenses. Photos that it has oriented already are the first group.
[[nodiscard]] TiedPhotos tie_photos(const Network& start, const TieSource& source);

}  // namespace recto
