#include "pipeline/takes/take_work.hpp"

#include <fmt/core.h>
#include <tbb/task_arena.h>

#include <algorithm>
#include <utility>

#include "host/base/parallel.hpp"
#include "host/base/stop.hpp"
#include "host/io/cameras/camera_file.hpp"
#include "pipeline/takes/first_pixel.hpp"
#include "pipeline/takes/individuals/individuals.hpp"
#include "pipeline/takes/motion_report.hpp"
#include "pipeline/takes/spoiled_stretches.hpp"
#include "pipeline/takes/take_faults.hpp"
#include "pipeline/takes/take_footage.hpp"
#include "pipeline/takes/take_report.hpp"
#include "pipeline/takes/timing/in_step.hpp"
#include "pipeline/takes/tracks/take_writer.hpp"
#include "pipeline/takes/upside_down.hpp"

namespace recto {
namespace {

// Of a take's time.
constexpr double table_reading_share = 0.45, image_reading_share = 0.95;
constexpr double tracking_share_of_rest = 0.8;

TrajectorySample to_sample(const PointLabel& label, const TriangulatedPoint& point,
                           const OutputFrame& frame) {
  TrajectorySample sample{label.frame, label.marker, point.views, {}, {}, point.rms_px};
  for (int axis = 0; axis < 3; ++axis) {
    sample.position[axis] = point.position[axis], sample.sigma[axis] = point.sigma[axis];
  }
  frame.place(sample.position, sample.sigma);
  return sample;
}

struct Chunk {
  LabelledPoints points;
  TakeTally tally;
  std::vector<ViewConflicts> conflicts;
  std::vector<TrajectorySample> samples;
};

class ChunkSolver {
 public:
  ChunkSolver(const Take& take, const Recording& recording, const RigAssessment& assessment,
              const CameraStretches& left_out)
      : take_(take),
        recording_(recording),
        left_out_(left_out),
        rig_(assessment.rig),
        settings_{take.settings.method, assessment.noise.noise_px, assessment.noise.gate_px,
                  take.settings.least_ray_sine} {
    if (settings_.method == TriangulationMethod::robust) return;
    for (RigCamera& camera : rig_.cameras) camera.left_out = false;
  }

  std::vector<Chunk> solve(std::span<const FrameRange> ranges, Backend& backend) const {
    std::vector<Chunk> chunks(ranges.size());
    for_each_in_parallel(int(ranges.size()), [&](int index) {
      chunks[index].points = group_by_label(
          without_stretches(recording_.store.load(ranges[index]), left_out_), take_, recording_);
      solve_points(chunks[index], backend);
    });
    return chunks;
  }

 private:
  void solve_points(Chunk& chunk, Backend& backend) const {
    const LabelledPoints points = std::move(chunk.points);
    const Triangulation fit = triangulate(backend, rig_, points.sightings, settings_);
    chunk.tally = tally_points(take_, points, fit);
    chunk.conflicts = count_conflicts(points, fit, rig_);
    chunk.samples.reserve(chunk.tally.count(PointStatus::solved));
    for (std::size_t index = 0; index < fit.points.size(); ++index) {
      if (!fit.points[index].is_solved()) continue;
      chunk.samples.push_back(
          to_sample(points.labels[index], fit.points[index], take_.settings.output));
    }
  }

  const Take& take_;
  const Recording& recording_;
  const CameraStretches& left_out_;
  Rig rig_;
  TriangulationSettings settings_;
};

class TakeWork final : public Work {
 public:
  TakeWork(Take take, CheckedCameras checked)
      : take_(std::move(take)),
        checked_(std::move(checked)),
        reading_share_(take_.images ? image_reading_share : table_reading_share) {}

  void prepare(WorkContext& context) override {
    std::vector<std::string>& warnings = context.findings().warnings;
    if (checked_) take_.cameras = std::make_shared<std::vector<Camera>>(solved_cameras(context));
    apply_usual_first_pixels(take_);
    recording_ =
        read_recording(take_, budget_of(context), context.scratch_folder(), warnings,
                       [&](double share) { context.set_progress(reading_share_ * share); });
    recording_ = match_individuals(take_, std::move(*recording_), budget_of(context), context);
    put_in_step(take_, *recording_, budget_of(context), context);
    fit_first_pixel(take_, *recording_, context.findings());
    if (auto doubt = doubt_up(take_)) warnings.push_back(std::move(*doubt));
    diagnosis_ = diagnose_take(take_, *recording_);
    report_faults(take_, diagnosis_, context.findings());
  }

  void produce(WorkContext& context, Backend& backend) override { solve(context, backend, true); }

  void check(WorkContext& context, Backend& backend) override {
    prepare(context);
    solve(context, backend, false);
  }

 private:
  struct Pass {
    const Recording& recording;
    FrameRange frames;
    double share_done;
    bool writes;
  };

  // A calibration that is up to date is not checked again.
  std::vector<Camera> solved_cameras(const WorkContext& context) const {
    const std::filesystem::path file = context.output_folder() / solved_cameras_file;
    return checked_->empty() ? read_cameras({&file, 1}).cameras : *checked_;
  }

  TakeBudget budget_of(const WorkContext& context) const {
    const MotionSettings& motion = take_.settings.motion;
    const std::uint64_t taken = Smoother::path_bytes(motion) +
                                (take_.images ? take_.images->cost(take_threads()).peak_bytes : 0);
    return {std::max(context.memory_bytes(), taken) - taken, take_threads(), motion.smooths()};
  }

  void solve(WorkContext& context, Backend& backend, bool writes) const {
    const Recording& read = recording_.value();
    if (!read.is_unlabelled())
      return triangulate_take(context, backend, read, reading_share_, writes);
    const double share_after = std::lerp(reading_share_, 1, tracking_share_of_rest);
    const TrackedRecording tracked = track_dots(
        take_, read, diagnosis_.spoiled_cameras, backend, budget_of(context),
        context.scratch_folder(),
        [&](double share) { context.set_progress(std::lerp(reading_share_, share_after, share)); });
    report_dots(take_, tracked.matching, context.findings());
    triangulate_take(context, backend, tracked.recording, share_after, writes);
    const TakeResult& result = context.findings().result.edit<TakeResult>();
    context.findings().summary += fmt::format(", in {} tracks", result.solution->markers);
  }

  // A take with spoiled stretches is solved a second time, without them.
  void triangulate_take(WorkContext& context, Backend& backend, const Recording& recording,
                        double share_done, bool writes) const {
    const FrameRange frames =
        frames_to_write(take_, recording_.value().census,
                        {recording.frames, recording.markers.size(), recording.store.size()},
                        context.findings().warnings);
    const Pass pass{recording, frames, share_done, writes};
    const CameraStretches spoiled = solve_pass(context, backend, pass, {});
    if (spoiled.empty()) return;
    report_stretches(take_, recording_.value(), spoiled, context.findings());
    static_cast<void>(solve_pass(context, backend, pass, spoiled));
  }

  // Finishes the take, unless it finds spoiled stretches where none is left out yet.
  CameraStretches solve_pass(WorkContext& context, Backend& backend, const Pass& pass,
                             const CameraStretches& left_out) const {
    const auto& [recording, frames, share_done, writes] = pass;
    const TakeSettings& settings = take_.settings;
    const TakeBudget budget = budget_of(context);
    const std::unique_ptr<TakeWriter> writer = open_take_writer(
        take_,
        {recording.markers, recording.individuals, frames, recording_.value().is_unlabelled()},
        budget, context, writes);
    const RigAssessment assessment =
        assess_rig(backend, *take_.cameras,
                   group_by_label(without_stretches(recording.sample.observations(), left_out),
                                  take_, recording)
                       .sightings,
                   settings.least_ray_sine, diagnosis_.spoiled_cameras);
    const ChunkSolver solver(take_, recording, assessment, left_out);
    StretchFinder stretches(take_.cameras->size());
    const std::vector<FrameRange> ranges =
        recording.store.cut_into_chunks(TakeBudget::chunk_length);
    const std::size_t at_once = budget.parts_at_once;
    TakeTally tally;
    std::vector<TrajectorySample> samples;
    for (std::size_t done = 0; done < ranges.size(); done += at_once) {
      throw_if_stopped();
      context.set_progress(std::lerp(share_done, 1, double(done) / double(ranges.size())));
      const auto wave = std::span(ranges).subspan(done, std::min(at_once, ranges.size() - done));
      samples.clear();
      for (const Chunk& chunk : solver.solve(wave, backend)) {
        tally.add(chunk.tally);
        stretches.add(chunk.conflicts);
        samples.insert(samples.end(), chunk.samples.begin(), chunk.samples.end());
      }
      writer->add(samples);
    }
    if (CameraStretches spoiled = stretches.finish();
        !spoiled.empty() && left_out.empty() && tally.count(PointStatus::solved) > 0) {
      return spoiled;
    }
    report_take(take_, recording, diagnosis_, assessment, tally, context.findings());
    writer->finish();
    return {};
  }

  Take take_;
  CheckedCameras checked_;
  double reading_share_;
  std::optional<Recording> recording_;
  Diagnosis diagnosis_;
};

}  // namespace

std::unique_ptr<Work> make_take_work(Take take, CheckedCameras checked) {
  return std::make_unique<TakeWork>(std::move(take), std::move(checked));
}

int take_threads() { return tbb::this_task_arena::max_concurrency(); }

}  // namespace recto
