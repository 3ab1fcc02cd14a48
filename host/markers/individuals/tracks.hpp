// Follows the groups of detections through space, and keeps a summary of who was where.
#pragma once

#include <map>

#include "host/markers/individuals/poses.hpp"

namespace recto::identity {

// Detections in a row that share their tracklet, their label and their track.
struct Piece {
  int camera, label, tracklet;
  int track;  // Or nobody, where they fit no other camera's.
  FrameSpan ticks;
  std::int64_t frames;
  Outline start, end;
  int individual = nobody;
  bool is_proven = false;  // The other cameras confirm that individual.
};

struct Track {
  FrameSpan ticks, frames;
  std::vector<std::int64_t> frames_by_views;  // How often so many cameras see it.
  Eigen::Vector3d start, end;
  double size = 0;
  Build build;

  std::int64_t frames_with(std::size_t least_views) const;
};

struct Tracking {
  std::vector<Piece> pieces;  // By tracklet, and then in time.
  std::vector<Track> tracks;  // In the order in which they start.
  std::vector<std::int64_t> frames_by_most_views;
  // For each camera, the share of its detections that found partners, of those that could have.
  std::vector<double> matched_shares;
  std::vector<Instant> samples;  // Evenly spread.

  const Piece& piece_of(const Detection& detection, const Instant& instant) const;
};

[[nodiscard]] Tracking track_groups(const Scene& scene, const Rig& rig, const Epipolars& epipolars,
                                    const CameraSurvey& survey);

}  // namespace recto::identity
