#include "pipeline/takes/edits/track_editor.hpp"

#include <algorithm>

#include "host/io/motion/track_edits.hpp"

namespace recto {
namespace {

FrameRange common_frames(const FrameRange& one, const FrameRange& other) {
  return {std::max(one.first, other.first), std::min(one.last, other.last)};
}

}  // namespace

void extend_stretches(std::vector<FrameRange>& stretches, std::int64_t frame) {
  if (stretches.empty() || stretches.back().last + 1 < frame) stretches.emplace_back();
  stretches.back().include(frame);
}

TrackPieces pieces_within(const TrackPieces& pieces, const FrameRange& frames) {
  TrackPieces inside;
  for (const TrackPiece& piece : pieces) {
    const FrameRange common = common_frames(piece.frames, frames);
    if (!common.empty()) inside.push_back({common, piece.source});
  }
  return inside;
}

FrameRange shared_frames(const TrackPieces& one, const TrackPieces& other) {
  FrameRange shared;
  for (auto a = one.begin(), b = other.begin(); a != one.end() && b != other.end();) {
    if (const FrameRange common = common_frames(a->frames, b->frames); !common.empty()) {
      shared.include(common.first);
      shared.include(common.last);
    }
    ++(a->frames.last < b->frames.last ? a : b);
  }
  return shared;
}

TrackEditor::TrackEditor(std::span<const std::string> markers, const SourceStretches& stretches,
                         bool has_marker_set)
    : owners_(markers.size()) {
  for (std::uint32_t source = 0; source < markers.size(); ++source) {
    const std::string& name = markers[source];
    const std::optional<std::uint64_t> number = track_number(name);
    // A body's markers and an individual's keypoints are sets too.
    const bool is_of_set = !number && (has_marker_set || name.find(':') != name.npos);
    Track track{.name = name, .rank = source, .stays_empty = is_of_set};
    for (const FrameRange& frames : stretches[source]) track.pieces.push_back({frames, source});
    tracks_.push_back(std::move(track));
    by_name_.emplace(name, source);
    last_number_ = std::max(last_number_, number.value_or(0));
  }
}

std::optional<std::uint32_t> TrackEditor::find(const std::string& name) const {
  const auto found = by_name_.find(name);
  return found == by_name_.end() ? std::nullopt : std::optional(found->second);
}

std::uint32_t TrackEditor::owner(std::uint32_t source, std::int64_t frame) const {
  const auto later = owners_[source].upper_bound(frame);
  return later == owners_[source].begin() ? source : std::prev(later)->second;
}

std::vector<std::uint32_t> TrackEditor::listed() const {
  std::vector<std::uint32_t> listed;
  for (std::uint32_t index = 0; index < tracks_.size(); ++index) {
    const Track& track = tracks_[index];
    if (!track.pieces.empty() || !track.is_edited || track.stays_empty) listed.push_back(index);
  }
  std::ranges::stable_sort(listed, {}, [&](std::uint32_t index) {
    return std::pair(track_number(name(index)).has_value(), tracks_[index].rank);
  });
  return listed;
}

std::uint32_t TrackEditor::add_named(const std::string& name, std::uint32_t after) {
  const auto index = std::uint32_t(tracks_.size());
  const bool is_beside = after != deleted && !track_number(tracks_[after].name);
  tracks_.push_back({.name = name, .rank = is_beside ? tracks_[after].rank : index});
  by_name_.emplace(name, index);
  return index;
}

std::uint32_t TrackEditor::add_unnamed() {
  return add_named("track" + std::to_string(++last_number_), deleted);
}

TrackPieces TrackEditor::take(std::uint32_t track, const FrameRange& frames) {
  TrackPieces taken = pieces_within(pieces(track), frames), kept;
  for (const auto& [own, source] : pieces(track)) {
    if (own.first < frames.first) {
      kept.push_back({{own.first, std::min(own.last, frames.first - 1)}, source});
    }
    if (own.last > frames.last) {
      kept.push_back({{std::max(own.first, frames.last + 1), own.last}, source});
    }
  }
  tracks_[track].pieces = std::move(kept);
  tracks_[track].is_edited = true;
  return taken;
}

void TrackEditor::give(std::uint32_t track, const TrackPieces& pieces) {
  for (const auto& [frames, source] : pieces) {
    auto& owners = owners_[source];
    const std::uint32_t owner_after = owner(source, frames.last + 1);
    owners.erase(owners.lower_bound(frames.first), owners.upper_bound(frames.last));
    owners[frames.first] = track;
    owners[frames.last + 1] = owner_after;
  }
  if (track == deleted) return;
  TrackPieces& own = tracks_[track].pieces;
  const auto added = own.insert(own.end(), pieces.begin(), pieces.end());
  std::ranges::inplace_merge(own, added, {}, [](const TrackPiece& at) { return at.frames.first; });
  tracks_[track].is_edited = true;
}

}  // namespace recto
