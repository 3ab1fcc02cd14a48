#include "pipeline/takes/edits/replay.hpp"

#include <fmt/core.h>

namespace recto {
namespace {

std::string frames_in_words(const FrameRange& frames) {
  return frames.first == frames.last ? fmt::format("frame {}", frames.first)
                                     : fmt::format("frames {} to {}", frames.first, frames.last);
}

// A track that is now broken in two has its anchor in only one of them.
std::string doubt_reach(const TrackEdit& edit, const TrackPieces& pieces) {
  constexpr double least_share = 0.9;
  if (!edit.track.anchor || !edit.first || !edit.last || pieces.empty()) return "";
  const FrameRange reached{pieces.front().frames.first, pieces.back().frames.last};
  const double stated = double(*edit.last) - double(*edit.first) + 1;
  if (!track_number(edit.track.name) || double(reached.count()) >= least_share * stated) return "";
  return fmt::format("its track now has only {} of {}. Look for the rest in the studio.",
                     frames_in_words(reached), frames_in_words(edit.frames()));
}

// Returns why it cannot be done, or nothing.
std::string move_frames(const TrackEdit& edit, std::uint32_t from, std::optional<std::uint32_t> to,
                        TrackEditor& tracks) {
  using enum TrackEditKind;
  const FrameRange frames = edit.frames();
  if (edit.kind == swap) {
    if (from == to) return "both of its tracks are the same. Correct it, or remove it.";
    const TrackPieces own = tracks.take(from, frames), others = tracks.take(*to, frames);
    tracks.give(*to, own);
    tracks.give(from, others);
    return "";
  }
  const TrackPieces moved = pieces_within(tracks.pieces(from), frames);
  if (moved.empty()) {
    return fmt::format("{} has no point in those frames. Correct it, or remove it.",
                       tracks.name(from));
  }
  if (from == to) return "";
  if (to) {
    if (const FrameRange shared = shared_frames(moved, tracks.pieces(*to)); !shared.empty()) {
      return fmt::format(
          "{} and {} are both seen in {}, so they cannot be one marker. Cut or delete the wrong "
          "piece first.",
          tracks.name(from), tracks.name(*to), frames_in_words(shared));
    }
  } else if (edit.kind == name) {
    to = tracks.add_named(edit.to.name, from);
  } else {
    to = edit.kind == remove ? TrackEditor::deleted : tracks.add_unnamed();
  }
  tracks.give(*to, tracks.take(from, frames));
  return "";
}

}  // namespace

EditOutcome replay_edit(const TrackEdit& edit, const Anchors& anchors, TrackEditor& tracks) {
  const FoundTrack own = anchors.find(tracks, edit, edit.track);
  if (!own.track) return {false, own.remark};
  FoundTrack other;
  if (edit.kind == TrackEditKind::name) {
    other.track = tracks.find(edit.to.name);
  } else if (!edit.to.name.empty()) {
    other = anchors.find(tracks, edit, edit.to);
    if (!other.track) return {false, other.remark};
  }
  std::string doubt = own.remark.empty() ? other.remark : own.remark;
  if (own.track != other.track) {
    const TrackPieces pieces = pieces_within(tracks.pieces(*own.track), edit.frames());
    if (auto objection = anchors.objection_to(edit, pieces); !objection.empty()) {
      return {false, std::move(objection)};
    }
    if (doubt.empty()) doubt = doubt_reach(edit, pieces);
  }
  const std::string refusal = move_frames(edit, *own.track, other.track, tracks);
  return {refusal.empty(), refusal.empty() ? doubt : refusal};
}

}  // namespace recto
