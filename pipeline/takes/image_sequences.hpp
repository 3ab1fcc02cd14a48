// Images of bright markers, in a folder or a video for each camera.
#pragma once

#include <string>
#include <vector>

#include "host/base/error.hpp"
#include "host/base/fingerprint.hpp"
#include "host/io/image/photo_reader.hpp"
#include "host/io/motion/observations.hpp"
#include "pipeline/job/take_settings.hpp"
#include "pipeline/plan/plan.hpp"
#include "pipeline/takes/videos/camera_videos.hpp"

namespace recto {

struct ImageSequences {
  // Each with its images, in natural order. A video has none.
  std::vector<ObservationSource> folders;
  // For each folder, images or a video without markers. Empty where the job names none.
  std::vector<std::vector<std::filesystem::path>> backgrounds;
  DotLimits limits;
  bool masks_fixed = true;        // Without backgrounds, whatever never moves in a sequence.
  std::optional<double> rate_hz;  // That videos state.
  VideoClock clock;
  std::vector<Video> videos;   // Those among the folders, at a glance and without their frames.
  std::optional<Error> fault;  // Of one that cannot be read, which costs only its own item.

  [[nodiscard]] std::vector<std::string> cameras() const;  // After the folders and the videos.
  [[nodiscard]] std::vector<std::filesystem::path> files() const;
  // Throws for a file that cannot be opened.
  void add_to(Fingerprint& fingerprint) const;
  [[nodiscard]] Cost cost(int threads) const;
};

// What most of the first few readable images are like, so that a damaged one does not decide.
// A video decides alone, and is an Error if it cannot be read.
[[nodiscard]] std::optional<PhotoInfo> usual_image(std::span<const std::filesystem::path> images);

[[nodiscard]] std::string left_out_warning(const std::filesystem::path& image,
                                           const std::string& problem);

// `rate_hz` chooses among the rates of videos that differ.
[[nodiscard]] ImageSequences find_image_sequences(const StatedNames& patterns,
                                                  const DotSettings& dots,
                                                  std::optional<double> rate_hz = {});

}  // namespace recto
