// The job's [cameras], [dots], [[body]] and [[take]] tables.
#pragma once

#include <array>
#include <memory>

#include "host/io/motion/trajectories.hpp"
#include "host/markers/unlabelled/dot_finder.hpp"
#include "kernels/shared/triangulation_batch.hpp"
#include "pipeline/job/cameras_settings.hpp"
#include "pipeline/job/individual_settings.hpp"
#include "pipeline/job/job_header.hpp"
#include "pipeline/job/motion_settings.hpp"
#include "pipeline/job/naming_settings.hpp"
#include "pipeline/job/recording_keys.hpp"
#include "pipeline/job/table_place.hpp"

namespace recto {

struct TrajectoryFormat {
  const char* extension;
  std::unique_ptr<TrajectoryWriter> (*open)(const std::filesystem::path&, const TrajectoryHeader&);
  bool is_timed;  // It states the rate, and has a place for every marker in every frame.
};

// From the world to the coordinates that are written.
struct OutputFrame {
  std::string units;
  double scale = 1;
  std::array<double, 3> origin{};  // In the world.
  std::array<int, 3> axes{0, 1, 2};
  std::array<double, 3> signs{1, 1, 1};
  std::array<double, 3> up{0, 0, 1};  // The job's, in these axes.

  void place(std::array<double, 3>& position, std::array<double, 3>& sigma) const;
};

// How the videos differ from the images that were calibrated.
struct VideoKeys {
  ByCamera<std::string> true_cameras;
  ByCamera<std::vector<double>> crops;  // The corner, and perhaps the size.
  ByCamera<int> quarter_turns, frame_offsets;
  StatedNames mirrored;
  ByCamera<double> pixel_scales;
  double pixel_scale = 1;  // Of the other cameras.
};

struct TakeSettings {
  TablePlace place;
  std::optional<std::string> name;
  RecordingKeys recording;
  std::optional<int> first_pixel_of_cameras;
  std::vector<std::string> marker_names;  // For markers that the files number from 0.
  StatedNames tracks;                     // In space, from another system, in place of a recording.
  VideoKeys videos;
  bool syncs = true;
  double min_confidence = 0.3;
  TriangulationMethod method = TriangulationMethod::robust;
  double least_ray_sine = 0;
  std::optional<double> rate_hz;
  std::vector<TrajectoryFormat> formats;
  OutputFrame output;
  MotionSettings motion;
  IndividualSettings individuals;
  NamingSettings naming;
};

// Sets the rate and the filter's cutoff. Throws if `lowpass_hz` does not suit it.
void set_rate(TakeSettings& take, double rate_hz);

// Throws if a format or the filter needs the rate, and there is none.
void require_rate(const TakeSettings& take);

struct DotSettings {
  Location where;
  StatedNames images;  // If there are any, their dots are an item of the job.
  std::optional<StatedName> background;
  DotLimits limits;
  bool masks_fixed = true;  // Without a background, whatever never moves in a sequence.
};

struct TakeTables {
  std::optional<CamerasSettings> cameras;  // Without them, takes use those of [calibration].
  DotSettings dots;
  std::vector<TakeSettings> takes;
};

[[nodiscard]] TakeTables read_take_tables(const JobTable& root, const JobHeader& job);

}  // namespace recto
