// Where the dots of a wand, a board or a floor frame come from: tables, or a board's photos and
// videos.
#pragma once

#include <string>
#include <vector>

#include "host/base/fingerprint.hpp"
#include "host/geometry/camera.hpp"
#include "pipeline/job/calibration_settings.hpp"

namespace recto::calibration {

// Or a camera's whole video.
struct BoardPhoto {
  std::filesystem::path file;
  std::string camera;
  std::int64_t frame = 0;
};

struct DotSource : TargetSettings {
  std::vector<std::filesystem::path> tables;
  std::vector<BoardPhoto> photos;
  std::vector<double> wanted_frames;  // Of videos, beside those that are chosen.

  std::vector<std::filesystem::path> files() const;
  // Of its first table, with the job's `first_pixel`. Throws if that cannot be read.
  PixelConvention convention() const;
  void add_to(Fingerprint& fingerprint) const;
};

[[nodiscard]] DotSource find_dot_source(const TargetSettings& settings);

// Each dot's camera is its place in `cameras`. Both throw Error, and add to `warnings`.
[[nodiscard]] Recording read_dot_tables(const DotSource& source, std::span<const Camera> cameras,
                                        std::vector<std::string>& warnings);
[[nodiscard]] Recording find_board_corners(const DotSource& source, std::span<const Camera> cameras,
                                           std::vector<std::string>& warnings);

// When the cameras' videos of a board began.
struct VideoStarts {
  bool are_sought = true;
  // For each camera, what to add to its frame numbers. What is found is added to what is given.
  std::vector<double> frame_offsets;
};

// Long videos are read only in runs of frames, which must show the same moments, so their starts
// are found to a few frames. find_board_corners() renumbers the frames by them, and this leaves
// each camera its own numbers.
[[nodiscard]] Recording find_unshifted_corners(const DotSource& source,
                                               std::span<const Camera> cameras, VideoStarts& starts,
                                               std::vector<std::string>& warnings);

// How many photos find_board_corners() holds in memory.
inline constexpr int board_photos_at_once = 4;

}  // namespace recto::calibration
