// The worst point of any track that edits can make, without reading the whole take again.
#pragma once

#include "pipeline/takes/edits/anchors.hpp"

namespace recto::studio {

struct TrackError {
  std::int64_t frame;
  double rms_px;
};

class ErrorPeaks {
 public:
  // In the order of frames.
  void add(const TrajectorySample& sample);

  // Nothing if no point of the pieces has an error in pixels. It reads frames only where a piece
  // ends just short of a peak.
  [[nodiscard]] std::optional<TrackError> worst_of(const TrackPieces& pieces,
                                                   const SamplesOfFrame& samples_of) const;

 private:
  // The worst of a few frames that follow each other without a gap.
  struct Peak {
    FrameRange frames;
    TrackError worst;
  };

  std::vector<std::vector<Peak>> peaks_;  // Of each source, in order.
};

}  // namespace recto::studio
