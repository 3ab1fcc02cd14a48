#include "pipeline/takes/motion_report.hpp"

#include <fmt/core.h>

#include <cmath>
#include "host/markers/pixel_noise.hpp"
#include "host/markers/trajectories/body_labeller.hpp"

namespace recto {
namespace {

// Throws where so few are matched that chance would match as many.
void warn_of_unmatched(const Take& take, const MatchingResult& matching, Findings& findings) {
  constexpr std::uint64_t fewest_dots = 30;
  const auto share_of = [](const MatchedCameraResult& camera) {
    return double(camera.matched) / double(camera.dots);
  };
  std::vector<double> shares;
  for (const MatchedCameraResult& camera : matching.cameras) {
    if (camera.dots >= fewest_dots) shares.push_back(share_of(camera));
  }
  const double usual = quantile_of(shares, 0.5);
  if (!shares.empty() && usual < 0.05) {
    throw Error({take.sources[0].path},
                fmt::format("only {:.1f}% of the dots can be matched across cameras", 100 * usual),
                "Check that the files and the calibration are of one recording.");
  }
  if (!shares.empty() && usual < 0.25) {
    findings.warnings.push_back(fmt::format(
        "only {:.0f}% of the dots are matched, so many points may be missing or false. Check that "
        "the calibration belongs to this take.",
        100 * usual));
    return;
  }
  for (const MatchedCameraResult& camera : matching.cameras) {
    if (camera.dots < fewest_dots || share_of(camera) > usual / 2) continue;
    findings.warnings.push_back(fmt::format(
        "camera \"{}\" has only {:.0f}% of its dots matched, where {:.0f}% is usual: the others do "
        "not see what it sees.",
        camera.name, 100 * share_of(camera), 100 * usual));
  }
}

void warn_of_lookalikes(std::span<const BodyTemplate> bodies, Findings& findings) {
  for (const BodyTemplate& body : bodies) {
    for (const BodyTemplate& other : bodies) {
      const bool was_compared = &other < &body && other.markers.size() == body.markers.size();
      if (was_compared || !can_be_mistaken_for(body, other)) continue;
      findings.warnings.push_back(fmt::format(
          "body \"{}\" {}, so its labels and its pose may be wrong. Move one of its markers.",
          body.name,
          &body == &other ? "is symmetrical" : fmt::format("fits on body \"{}\"", other.name)));
    }
  }
}

}  // namespace

void report_dots(const Take& take, const MatchingResult& matching, Findings& findings) {
  findings.result.edit<TakeResult>().matching = matching;
  if (matching.matched == 0) {
    throw Error(
        {take.sources[0].path},
        fmt::format("the take has no `marker` column, and none of its {} dots could be "
                    "matched across cameras",
                    matching.dots),
        "Check that the calibration belongs to this take, and that all cameras use the same "
        "frame numbers. If the dots have labels, name their column in `columns`.");
  }
  warn_of_unmatched(take, matching, findings);
  warn_of_lookalikes(take.settings.motion.bodies, findings);
}

void report_finish(const Take& take, const FinishTally& tally, Findings& findings) {
  const MotionSettings& motion = take.settings.motion;
  TakeResult& result = findings.result.edit<TakeResult>();
  if (motion.fills()) result.filled = tally.filled;
  if (motion.cutoff) result.lowpass_hz = shortened(*motion.cutoff * take.settings.rate_hz.value());
  for (std::size_t index = 0; index < tally.bodies.size(); ++index) {
    const std::string& name = motion.bodies[index].name;
    const auto [frames, strained_frames, squared_residuals] = tally.bodies[index];
    result.bodies.push_back({name, frames, std::sqrt(squared_residuals / double(frames))});
    if (frames == 0) {
      findings.warnings.push_back(fmt::format(
          "body \"{}\" is in no frame. Check its markers' names, their units and its `tolerance`, "
          "or leave it out of the take's `bodies`.",
          name));
    } else if (strained_frames > frames / 20) {
      findings.warnings.push_back(fmt::format(
          "body \"{}\" does not have its template's shape in {} of {} frames. Check its markers' "
          "positions and labels.",
          name, strained_frames, frames));
    }
  }
}

}  // namespace recto
