// A take's observations once they are read, and the points that they form.
#pragma once

#include <memory>
#include <string>
#include <vector>

#include "host/markers/sightings.hpp"
#include "pipeline/plan/work.hpp"
#include "pipeline/takes/frame_gaps.hpp"
#include "pipeline/takes/observation_sample.hpp"
#include "pipeline/takes/sorted_store.hpp"
#include "pipeline/takes/take.hpp"
#include "pipeline/takes/take_budget.hpp"

namespace recto {

struct Roster;

struct Recording {
  ObservationStore store;  // In the calibration's pixels.
  ObservationSample sample;
  FrameRange frames;
  std::vector<std::string> markers;        // In the order of the output.
  std::vector<std::uint32_t> marker_rank;  // From Observation::marker to the place in `markers`.
  FrameCensus census;
  std::vector<FrameRange> camera_frames;  // Those in which each camera saw anything.
  std::vector<std::string> individuals;   // If there are several. Their markers start with them.
  // Of files that show several at once. match_individuals() then sets the markers and their ranks.
  std::shared_ptr<const Roster> roster;

  // With each marker's place in `markers`, and without those that are left out.
  [[nodiscard]] std::vector<Observation> ranked(std::vector<Observation> observations) const;
  bool is_unlabelled() const { return markers.size() == 1 && markers[0].empty(); }
};

// Reports the share of the files that has been read. It adds to `warnings` also if it then throws.
[[nodiscard]] Recording read_recording(const Take& take, const TakeBudget& budget,
                                       const std::filesystem::path& scratch_folder,
                                       std::vector<std::string>& warnings,
                                       const std::function<void(double)>& progress);

// Sets its markers, under the names that the job gives them.
void name_markers(const Take& take, std::span<const MarkerName> names, Recording& recording,
                  std::vector<std::string>& warnings);

[[nodiscard]] std::uint64_t source_bytes(std::span<const ObservationSource> sources);

struct PointLabel {
  std::int64_t frame;
  std::uint32_t marker;  // Its place in Recording::markers.
};

// In the order of frame and marker, each with its views in the order of the cameras.
struct LabelledPoints {
  std::vector<PointLabel> labels;
  Sightings sightings;
  std::vector<std::uint64_t> weak_views;  // For each camera, those below the least confidence.
};

// Throws at a duplicate observation.
[[nodiscard]] LabelledPoints group_by_label(std::vector<Observation> observations, const Take& take,
                                            const Recording& recording);

}  // namespace recto
