#include "pipeline/takes/spoiled_stretches.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "host/markers/misfit/fault_words.hpp"
#include "pipeline/results/take_result.hpp"
#include "pipeline/takes/take_faults.hpp"
#include "pipeline/takes/take_footage.hpp"

namespace recto {
namespace {

// Five frames in which four or more views all conflict, or twenty with one.
constexpr double enough_conflicts = 10;

// Only what a short stretch can prove: in a few frames, any other subject fits some other geometry.
Diagnosis diagnose_stretch(const Take& take, const Recording& recording, const FrameSpan& stretch) {
  const std::int64_t margin = std::max<std::int64_t>(stretch.count() / 2, 8);
  Diagnosis diagnosis =
      diagnose_take(take, recording,
                    FrameSpan{std::max(stretch.first - margin, recording.frames.first),
                              std::min(stretch.last + margin, recording.frames.last)});
  std::erase_if(diagnosis.faults,
                [](const TakeFault& fault) { return fault.kind != FaultKind::lost_frames; });
  return diagnosis;
}

// What remains of such a take is no longer known to be right.
void refuse_widespread(const Take& take, const Recording& recording,
                       const CameraStretches& stretches) {
  std::vector<int> spoiled;
  std::size_t seen = 0;
  for (int camera = 0; camera < std::ssize(stretches); ++camera) {
    std::int64_t frames = 0;
    for (const FrameSpan& stretch : stretches[camera]) frames += stretch.count();
    seen += !recording.camera_frames[camera].empty();
    if (frames > recording.camera_frames[camera].count() / 3) spoiled.push_back(camera);
  }
  if (2 * spoiled.size() < seen) return;
  throw Error({take.sources[0].path},
              fmt::format("the take does not fit: most views of {} conflict in {}",
                          cameras_in_words(spoiled, *take.cameras),
                          stretches_in_words(stretches[spoiled[0]])),
              "Check the tracks of those frames against the videos.");
}

}  // namespace

std::vector<ViewConflicts> count_conflicts(const LabelledPoints& points, const Triangulation& fit,
                                           const Rig& rig) {
  std::vector<ViewConflicts> counts, of_frame(rig.cameras.size());
  for (std::size_t index = 0; index < fit.points.size(); ++index) {
    const PointStatus status = fit.points[index].status;
    if (status != PointStatus::too_few_views && status != PointStatus::parallel_rays) {
      std::size_t next_view = points.sightings.starts[index];
      for (const Sighting& view : points.sightings.of(index)) {
        const bool is_dropped = fit.views[next_view++].status == ViewStatus::dropped;
        ++of_frame[view.camera].checked;
        of_frame[view.camera].rejected += is_dropped || status != PointStatus::solved;
      }
    }
    const std::int64_t frame = points.labels[index].frame;
    if (index + 1 < fit.points.size() && points.labels[index + 1].frame == frame) continue;
    for (int camera = 0; camera < std::ssize(of_frame); ++camera) {
      const ViewConflicts own = std::exchange(of_frame[camera], {});
      if (own.checked == 0 || rig.cameras[camera].left_out) continue;
      counts.push_back({frame, camera, own.checked, own.rejected});
    }
  }
  return counts;
}

void StretchFinder::add(std::span<const ViewConflicts> conflicts) {
  for (const auto& [frame, camera, checked, rejected] : conflicts) {
    Run& run = runs_[camera];
    if (run.sum == 0) run.frames.first = frame;
    run.sum += (double(rejected) / checked - 0.5) * std::min(checked, 4);
    if (run.sum > run.peak) run.peak = run.sum, run.frames.last = frame;
    if (run.sum <= 0 || run.sum < run.peak - 4 * enough_conflicts) close(camera);
  }
}

void StretchFinder::close(int camera) {
  const Run run = std::exchange(runs_[camera], {});
  if (run.peak >= enough_conflicts) found_[camera].push_back(run.frames);
}

CameraStretches StretchFinder::finish() {
  for (int camera = 0; camera < std::ssize(runs_); ++camera) close(camera);
  if (std::ranges::all_of(found_, [](const auto& own) { return own.empty(); })) return {};
  return std::move(found_);
}

std::vector<Observation> without_stretches(std::vector<Observation> observations,
                                           const CameraStretches& stretches) {
  if (stretches.empty()) return observations;
  std::erase_if(observations, [&](const Observation& seen) {
    const std::vector<FrameSpan>& own = stretches[seen.camera];
    const auto next = std::ranges::lower_bound(own, seen.frame, {}, &FrameSpan::last);
    return next != own.end() && next->first <= seen.frame;
  });
  return observations;
}

void report_stretches(const Take& take, const Recording& recording,
                      const CameraStretches& stretches, Findings& findings) {
  constexpr std::size_t most_listed = 100;
  const auto is_same = [](const FrameSpan& one, const FrameSpan& other) {
    return one.first == other.first && one.last == other.last;
  };
  std::vector<int> cameras;
  for (int camera = 0; camera < std::ssize(stretches); ++camera) {
    const std::vector<FrameSpan>& own = stretches[camera];
    if (own.empty()) continue;
    // Two cameras that only have each other conflict in the same frames.
    cameras.push_back(camera);
    if (camera + 1 < std::ssize(stretches) &&
        std::ranges::equal(own, stretches[camera + 1], is_same)) {
      continue;
    }
    const std::string who = cameras_in_words(cameras, *take.cameras);
    const Diagnosis diagnosis =
        diagnose_stretch(take, recording, std::ranges::max(own, {}, &FrameSpan::count));
    report_faults(take, diagnosis, findings);
    std::vector<LeftOutResult>& left_out = findings.result.edit<TakeResult>().left_out;
    for (const int spoiled : std::exchange(cameras, {})) {
      for (const auto [first, last] : std::span(own).first(std::min(own.size(), most_listed))) {
        left_out.push_back({(*take.cameras)[spoiled].name, first, last});
      }
    }
    findings.warnings.push_back(fmt::format(
        "the views of {} are left out in {}, where most of them conflict{}.", who,
        stretches_in_words(own), diagnosis.faults.empty() ? "" : ": " + diagnosis.faults[0].cause));
  }
  refuse_widespread(take, recording, stretches);
}

}  // namespace recto
