#include "host/markers/misfit/fault_words.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "host/base/text.hpp"

namespace recto {
namespace {

std::string turn_in_words(const VideoLayout& layout) {
  if (layout.swaps_axes()) return "x and y look swapped";
  if (layout.is_mirrored && layout.quarter_turns == 2) {
    return layout.y_from_bottom ? "y seems to count from the top of the image"
                                : "y seems to count from the bottom of the image";
  }
  if (layout.quarter_turns == 0) {
    return layout.is_mirrored ? "the video is mirrored, left for right"
                              : "the video lies as its calibration does, against the job's keys";
  }
  return fmt::format("the video is turned by {} degrees clockwise{}", 90 * layout.quarter_turns,
                     layout.is_mirrored ? " and mirrored" : "");
}

class FaultWords {
 public:
  FaultWords(const TakeFault& fault, const Footage& footage, std::size_t cameras)
      : fault_(fault), footage_(footage), is_in_all_(fault.cameras.size() == cameras) {}

  std::string order() const {
    std::vector<std::string> moves;
    for (const int camera : fault_.cameras) {
      moves.push_back(fmt::format("those of \"{}\" are from \"{}\"", name(camera),
                                  name(fault_.readings[moves.size()].camera)));
    }
    return "the cameras are in the wrong order, and their observations look exchanged: " +
           list_in_words(moves);
  }

  std::string layout() const {
    const VideoLayout &given = footage_.layouts[fault_.cameras[0]],
                      &found = fault_.readings[0].layout;
    const std::string where = is_in_all_ ? "in every camera, " : fmt::format("in {}, ", own_);
    if (found.quarter_turns != given.quarter_turns || found.is_mirrored != given.is_mirrored) {
      const bool is_cropped = !fault_.is_determined && footage_.cameras[fault_.cameras[0]].width_px;
      return where + turn_in_words(found) + (is_cropped ? ", and it is cropped" : "");
    }
    if (found.in_fractions) {
      return where + "x and y seem to be fractions of the image size, where pixels are needed";
    }
    bool is_scaled = false;
    std::vector<std::string> sizes, corners;
    for (const CameraReading& reading : fault_.readings) {
      const VideoLayout& layout = reading.layout;
      is_scaled |= layout.pixel_scale != footage_.layouts[reading.camera].pixel_scale;
      const std::string size = fmt::format("{:.3g}", 1 / layout.pixel_scale);
      if (std::ranges::count(sizes, size) == 0) sizes.push_back(size);
      corners.push_back(
          fmt::format("({}, {})", layout.crop_corner_px[0], layout.crop_corner_px[1]));
    }
    if (is_scaled) {
      return fmt::format("{}the image size seems to be {} times that of the calibration", where,
                         list_in_words(sizes));
    }
    if (fault_.is_determined) {
      return fmt::format(
          "in {}, the video is cropped: its first pixel is {} of the calibrated image", own_,
          list_in_words(corners));
    }
    return fmt::format("the pixels are shifted by a constant offset, as in a cropped video, in {}",
                       is_in_all_ || footage_.cameras.size() == 2 ? "one or more cameras" : own_);
  }

  std::string moved(bool is_known) const {
    const std::string who = is_in_all_ ? "a camera" : is_known ? own_ : "one of the " + own_;
    if (!fault_.stretches.empty()) {
      return fmt::format("{} moved during the take, and does not fit the calibration in about {}",
                         who, stretches_in_words(fault_.stretches));
    }
    if (!fault_.is_grave) {
      return is_in_all_ ? "the views are steadily a little off the calibration"
                        : fmt::format("the views of {} are steadily off the calibration", own_);
    }
    if (!is_in_all_) return who + " has moved since the calibration";
    return "the calibration is of another set-up: the views fit each other, but only with the "
           "cameras moved";
  }

  std::string copied_pose() const {
    return fmt::format("the pose of {} is a copy of that of {}", own_, other_);
  }

  std::string lag() const {
    const double lag = fault_.clock.lag_at(footage_.anchors[footage_.anchors.size() / 2]);
    const std::string frames =
        fault_.kind == FaultKind::part_frame
            ? fmt::format("{:.1f} of a frame", std::abs(lag))
            : fmt::format("{} frame(s)", std::round(10 * std::abs(lag)) / 10);
    return fmt::format("{} is out of step: it shows each moment {} {} than {}", own_, frames,
                       lag > 0 ? "later" : "earlier", other_);
  }

  std::string rate() const {
    const double drift = fault_.clock.drift;
    // Two digits of the difference tell 59.94 from 60.
    const int digits = std::clamp(int(std::ceil(-std::log10(1.01 * std::abs(drift)))) + 1, 2, 8);
    return fmt::format(
        "the frame rates differ: {} records {:.{}f} times as many frames a second as {}", own_,
        1 + drift, digits, other_);
  }

  std::string lost_frames(bool has_sound_majority) const {
    std::vector<std::string> events;
    for (const auto [frame, frames] : fault_.clock.steps) {
      const std::int64_t own_frame = frame + std::llround(fault_.clock.lag_at(frame - 1));
      const std::string count = counted(std::abs(frames), "frame");
      events.push_back(
          frames < 0           ? fmt::format("{} dropped {} near frame {}", own_, count, own_frame)
          : has_sound_majority ? fmt::format("{} gained {} near frame {}", own_, count, own_frame)
                               : fmt::format("{} dropped {} near frame {}", other_, count, frame));
    }
    const std::string start = fmt::format(
        ", and {} starts {} {}", own_, counted(std::llround(std::abs(fault_.clock.lag)), "frame"),
        fault_.clock.lag > 0 ? "too early" : "too late");
    return list_in_words(events) + (fault_.clock.lag == 0 ? "" : start);
  }

  std::string other_motion() const {
    return fmt::format("{} does not show the same motion as {}", own_, other_);
  }

 private:
  const std::string& name(int camera) const { return footage_.cameras[camera].name; }

  const TakeFault& fault_;
  const Footage& footage_;
  bool is_in_all_;
  std::string own_ = cameras_in_words(fault_.cameras, footage_.cameras);
  std::string other_ = cameras_in_words({&fault_.other, 1}, footage_.cameras);
};

}  // namespace

std::string cause_of(const TakeFault& fault, const Footage& footage, std::size_t cameras,
                     bool has_sound_majority) {
  const FaultWords words(fault, footage, cameras);
  switch (fault.kind) {
    case FaultKind::order:
      return words.order();
    case FaultKind::layout:
      return words.layout();
    case FaultKind::moved:
      return words.moved(fault.cameras.size() == 1 || !fault.is_grave);
    case FaultKind::copied_pose:
      return words.copied_pose();
    case FaultKind::lag:
    case FaultKind::part_frame:
      return words.lag();
    case FaultKind::rate:
      return words.rate();
    case FaultKind::lost_frames:
      return words.lost_frames(has_sound_majority);
    case FaultKind::other_motion:
      break;
  }
  return words.other_motion();
}

std::string cameras_in_words(std::span<const int> chosen, std::span<const Camera> cameras) {
  std::vector<std::string> names;
  for (const int camera : chosen) names.push_back('"' + cameras[camera].name + '"');
  return (names.size() == 1 ? "camera " : "cameras ") + list_in_words(names);
}

std::string stretches_in_words(std::span<const FrameSpan> stretches) {
  constexpr std::size_t most_listed = 6;
  std::vector<std::string> parts;
  for (const auto [first, last] : stretches) parts.push_back(fmt::format("{} to {}", first, last));
  return "frames " + list_in_words(parts, "and", most_listed);
}

}  // namespace recto
