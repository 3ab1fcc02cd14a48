// A take, with its files and its cameras.
#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "host/geometry/camera.hpp"
#include "pipeline/job/take_settings.hpp"
#include "pipeline/takes/image_sequences.hpp"
#include "pipeline/takes/video_keys.hpp"

namespace recto {

struct Take {
  std::string name;
  TakeSettings settings;
  std::vector<ObservationSource> sources;
  std::shared_ptr<const std::vector<Camera>> cameras;  // In the job's units.
  // All that its files may hold, in the calibration's order: also those that the job excludes.
  std::vector<std::string> recorded_cameras;
  VideoSettings videos;
  std::optional<ImageSequences> images;        // Its folders are then the sources.
  std::optional<std::filesystem::path> edits;  // "<name>.edits.csv" beside the job, if it exists.

  std::string bodies_output() const { return name + ".bodies.csv"; }
  std::string output(const TrajectoryFormat& format) const { return name + "." + format.extension; }
};

}  // namespace recto
