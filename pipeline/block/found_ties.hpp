// The features and ties that a job keeps in `.recto/ties` of its output folder.
#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <vector>

#include "host/ties/tied_photos.hpp"
#include "pipeline/plan/kept_files.hpp"

namespace recto {

struct PhotoFeatures {
  static constexpr int colours_across = 96;

  Features features;
  double repeated_share = 0;                         // Of its features, which were dropped.
  std::vector<std::array<std::uint8_t, 3>> colours;  // On a square grid over the photo, by rows.
};

struct FeatureSummary {
  int count = 0;
  double repeated_share = 0;
};

struct FoundTies : TiedPhotos {
  std::vector<FeatureSummary> features;  // For each photo.
  std::vector<std::string> failures;     // For each photo, why it cannot be decoded, if so.
};

inline void pack(Packing& members, Track& track) {
  members(track.views, track.position, track.colour, track.is_placed);
}
inline void pack(Packing& members, Network& network) {
  members(network.lenses, network.photos, network.tracks);
}
inline void pack(Packing& members, FoundTies& ties) {
  members(ties.groups, ties.troubles, ties.features, ties.failures);
}
inline void pack(Packing& members, PhotoFeatures& photo) {
  members(photo.features.step_px, photo.features.keypoints, photo.features.descriptors,
          photo.repeated_share, photo.colours);
}

}  // namespace recto
