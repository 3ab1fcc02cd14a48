#include "pipeline/takes/timing/timing_report.hpp"

#include <fmt/core.h>

#include <cmath>

#include "host/base/text.hpp"
#include "pipeline/results/take_result.hpp"

namespace recto {
namespace {

// Adding 0 turns -0 into 0.
double rounded_to(double parts, double value) { return std::round(parts * value) / parts + 0.0; }

double offset_at(const CameraClock& clock, std::int64_t frame, int given) {
  return rounded_to(1e4, clock.time_of_frame(frame) - double(frame) + given);
}

void warn_of_clock(const ClockResult& clock, const std::string& reference,
                   std::vector<std::string>& warnings) {
  // Quartz clocks differ by less, and 59.94 differs from 60 by twice as much.
  constexpr double least_rate_difference = 5e-4;
  constexpr std::size_t most_listed = 6;
  std::vector<std::string> events;
  for (const auto [frame, frames] : clock.dropped) {
    events.push_back(fmt::format("{} {} before its frame {}", frames > 0 ? "dropped" : "repeated",
                                 counted(std::abs(frames), "frame"), frame));
  }
  if (!events.empty()) {
    warnings.push_back(fmt::format("camera \"{}\" {}. Its later frames are put back in step.",
                                   clock.camera, list_in_words(events, "and", most_listed)));
  }
  if (std::abs(clock.relative_rate - 1) < least_rate_difference) return;
  warnings.push_back(fmt::format(
      "the frame rates differ: camera \"{0}\" records {1:.4f} times as many frames a second as "
      "camera \"{2}\". It is resampled to the frames of \"{2}\", so `rate` must be that camera's.",
      clock.camera, clock.relative_rate, reference));
}

}  // namespace

void report_timing(const Take& take, const std::optional<Timing>& timing, Findings& findings) {
  TimingResult result;
  if (timing) result.reference_camera = (*take.cameras)[timing->reference].name;
  for (std::size_t camera = 0; camera < take.cameras->size(); ++camera) {
    const std::string& name = (*take.cameras)[camera].name;
    const int given = take.videos.frame_offsets[camera];
    result.offsets_frames.emplace_back(name, given);
    if (!timing || timing->cameras[camera].clock.changes_nothing()) continue;
    const CameraClock& clock = timing->cameras[camera].clock;
    result.offsets_frames.back().second = offset_at(clock, clock.frames.first, given);
    ClockResult own{name, rounded_to(1e4, timing->cameras[camera].sigma_frames),
                    offset_at(clock, clock.frames.last, given), rounded_to(1e8, 1 / clock.period()),
                    !clock.is_whole()};
    for (std::size_t at = 0; at < clock.shifts.size(); ++at) {
      own.dropped.push_back({clock.shifts[at].frame - given, clock.dropped_at(at)});
    }
    warn_of_clock(own, *result.reference_camera, findings.warnings);
    result.clocks.push_back(std::move(own));
  }
  findings.result.edit<TakeResult>().timing = std::move(result);
}

}  // namespace recto
