// A recording's observations as detections, frame by frame.
#pragma once

#include "host/io/motion/roster.hpp"
#include "host/markers/individuals/detections.hpp"
#include "pipeline/takes/recording.hpp"

namespace recto {

// Of all cameras together. docs/inputs.md states it.
inline constexpr std::size_t most_detections_at_once = 1000;

struct ObservedInstant {
  identity::Instant instant;
  std::vector<std::span<const Observation>> of_detections;
  // Scenery, and owners of whom no keypoint is confident enough to be used.
  std::vector<std::span<const Observation>> others;
};

class DetectionReader {
 public:
  DetectionReader(const Take& take, const Recording& recording, const TakeBudget& budget);

  // As identity::Scene::read does.
  void read(FrameSpan frames, std::span<const std::int64_t> lags,
            const std::function<void(ObservedInstant&)>& visit) const;

 private:
  struct Chunk {
    std::vector<Observation> observations;
    std::vector<ObservedInstant> instants;
  };

  std::vector<Observation> load(FrameRange frames, std::span<const std::int64_t> lags) const;
  Chunk chunk_of(FrameRange frames, std::span<const std::int64_t> lags) const;
  ObservedInstant instant_of(std::int64_t frame,
                             std::span<const std::span<const Observation>> owners) const;

  const Take& take_;
  const ObservationStore& store_;
  const Roster& roster_;
  std::size_t at_once_;
  std::vector<FrameRange> ranges_;  // They cover all frames.
};

}  // namespace recto
