// Which track each point of a take belongs to, as edits move frames from one track to another.
//
// It holds no points. A `source` is a marker of the unedited take, and also the index of the track
// that starts out with that marker's points.
#pragma once

#include <map>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "host/io/motion/observations.hpp"

namespace recto {

// For each source, its unbroken stretches in order.
using SourceStretches = std::vector<std::vector<FrameRange>>;

// Frames come in rising order.
void extend_stretches(std::vector<FrameRange>& stretches, std::int64_t frame);

// A source has a point in each of these frames.
struct TrackPiece {
  FrameRange frames;
  std::uint32_t source;
};
using TrackPieces = std::vector<TrackPiece>;  // In order, and without overlap.

[[nodiscard]] TrackPieces pieces_within(const TrackPieces& pieces, const FrameRange& frames);

// From the first frame that both have to the last. Empty if there is none.
[[nodiscard]] FrameRange shared_frames(const TrackPieces& one, const TrackPieces& other);

class TrackEditor {
 public:
  static constexpr std::uint32_t deleted = -1;

  // A source that no edit will touch needs no stretches. The names of a marker set stay when they
  // lose their points.
  TrackEditor(std::span<const std::string> markers, const SourceStretches& stretches,
              bool has_marker_set);

  const std::string& name(std::uint32_t track) const { return tracks_[track].name; }
  const TrackPieces& pieces(std::uint32_t track) const { return tracks_[track].pieces; }
  [[nodiscard]] std::optional<std::uint32_t> find(const std::string& name) const;

  // The track that has the source's point of that frame now, or `deleted`.
  [[nodiscard]] std::uint32_t owner(std::uint32_t source, std::int64_t frame) const;

  // Those to write: the named ones and then the numbered ones, without those that edits emptied.
  [[nodiscard]] std::vector<std::uint32_t> listed() const;

  // Each makes a track without points. It is listed beside `after` if that has a name.
  std::uint32_t add_named(const std::string& name, std::uint32_t after);
  std::uint32_t add_unnamed();

  // Takes those frames out of the track. They must then be given to some track, or to `deleted`.
  [[nodiscard]] TrackPieces take(std::uint32_t track, const FrameRange& frames);
  void give(std::uint32_t track, const TrackPieces& pieces);

 private:
  struct Track {
    std::string name;
    TrackPieces pieces;
    std::uint32_t rank = 0;
    bool stays_empty = false, is_edited = false;
  };

  std::vector<Track> tracks_;
  std::map<std::string, std::uint32_t> by_name_;
  std::vector<std::map<std::int64_t, std::uint32_t>> owners_;  // Of each source, from a frame on.
  std::uint64_t last_number_ = 0;
};

}  // namespace recto
