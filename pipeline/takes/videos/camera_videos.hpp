// The videos of one recording, one for each camera: their names, and the clock that they share.
#pragma once

#include <filesystem>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "host/io/motion/observations.hpp"
#include "host/io/video/video.hpp"

namespace recto {

// After the files' names up to their first dots, or after their whole paths where those are alike.
// "wand_left.csv" and "wand_right.csv" are of the cameras "left" and "right".
[[nodiscard]] std::vector<std::string> camera_names_after(std::span<const ObservationSource> files);

// It starts at each video's first frame.
struct VideoClock {
  double rate_hz = 0;
  // The videos have as many frames and state slightly different rates, as recorders do that
  // measure the rate of a trigger. Their frames then belong together.
  bool is_triggered = false;

  // In the clock's frames. It is a whole number for a frame that needs no interpolation.
  [[nodiscard]] double place_of(const Video& video, std::size_t index) const;
};

// At the rate of the video that is nearest to `wanted_hz`, if one has about that rate. Otherwise at
// that of most videos, and of several such rates the lowest.
[[nodiscard]] VideoClock common_clock(std::span<const Video> videos,
                                      std::optional<double> wanted_hz = {});

// Whether no frame was dropped between that one and the next.
[[nodiscard]] bool leads_to_next(const Video& video, std::size_t index);

// Of the values at `places`, for the polynomial through them.
[[nodiscard]] std::vector<double> interpolation_weights(std::span<const double> places,
                                                        double place);

}  // namespace recto
