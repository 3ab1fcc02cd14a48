// Finds the track that an edit means, in a take that may have been solved anew since.
#pragma once

#include <functional>

#include "host/io/motion/track_edits.hpp"
#include "pipeline/job/take_settings.hpp"
#include "pipeline/takes/edits/track_editor.hpp"

namespace recto {

// The samples of one frame of the unedited take, in the output's coordinates.
using SamplesOfFrame = std::function<std::vector<TrajectorySample>(std::int64_t)>;

struct FoundTrack {
  std::optional<std::uint32_t> track;
  std::string remark;  // Why there is none, or why this one is in doubt.
};

class Anchors {
 public:
  // Looks up the points around each anchor. `edits` must outlive it.
  Anchors(std::span<const TrackEdit> edits, const OutputFrame& output,
          const SamplesOfFrame& samples_of);

  // The sources that any anchor could lead to.
  [[nodiscard]] std::vector<std::uint32_t> sources() const;

  // `wanted` is the `track` or the `to` of `edit`.
  [[nodiscard]] FoundTrack find(const TrackEditor& tracks, const TrackEdit& edit,
                                const AnchoredTrack& wanted) const;

  // Why these pieces are not the ones that the edit was made on, if its ends show that.
  [[nodiscard]] std::string objection_to(const TrackEdit& edit, const TrackPieces& pieces) const;

 private:
  struct Near {
    double distance;
    std::uint32_t source;
  };

  double within(const TrackEdit& edit) const { return edit.within.value_or(usual_within_); }

  double usual_within_;
  std::map<const TrackAnchor*, std::vector<Near>> near_;  // A few each, the nearest first.
  // Of the anchors that have no point exactly there, those with one within reach, and the others.
  std::size_t moved_ = 0, lost_ = 0;
};

struct PlacedAnchor {
  TrackAnchor anchor;
  double within;
  std::array<TrackAnchor, 2> ends;
};

// In the middle of the longest of these pieces, as a track's ends change most between solutions.
[[nodiscard]] PlacedAnchor place_anchor(const TrackPieces& pieces, const OutputFrame& output,
                                        const SamplesOfFrame& samples_of);

// Of one of the job's units. A job without known units is taken to be in metres.
[[nodiscard]] double metres_per_job_unit(const OutputFrame& output);

}  // namespace recto
