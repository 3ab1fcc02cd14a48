// Joins the tracks of one who was out of sight between them.
#pragma once

#include "host/markers/individuals/tracks.hpp"

namespace recto::identity {

// How many of a track's detections have each label.
struct LabelVotes {
  std::map<std::pair<int, int>, double> shares;  // By camera and label. They sum to 1, or to 0.
  std::int64_t detections = 0;
  int leader = nobody;
  double leading_share = 0;
};

struct Subject {
  std::vector<int> tracks;  // In order.
  std::int64_t frames = 0, well_seen_frames = 0;
  Build build;
  int personal_label = nobody;
  std::vector<std::int64_t> doubtful_frames;  // Where one of its tracks might be another's.
};

// In the order in which they appear. A frame is well seen with `enough_views`.
[[nodiscard]] std::vector<Subject> rejoin_tracks(std::span<const Track> tracks,
                                                 std::span<const LabelVotes> votes,
                                                 std::span<const LabelKind> labels,
                                                 std::size_t enough_views);

}  // namespace recto::identity
