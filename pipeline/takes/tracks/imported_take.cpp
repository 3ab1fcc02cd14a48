#include "pipeline/takes/tracks/imported_take.hpp"

#include <fmt/core.h>

#include <Eigen/Geometry>

#include "host/base/text.hpp"
#include "host/base/units.hpp"
#include "pipeline/results/take_result.hpp"
#include "pipeline/takes/frame_gaps.hpp"
#include "pipeline/takes/sample_spans.hpp"
#include "pipeline/takes/tracks/renaming.hpp"
#include "pipeline/takes/tracks/take_writer.hpp"

namespace recto {
namespace {

class ImportedTakeWork final : public Work {
 public:
  explicit ImportedTakeWork(Take take) : take_(std::move(take)) {}

  void produce(WorkContext& context, Backend&) override { convert(context, true); }
  void check(WorkContext& context, Backend&) override { convert(context, false); }

 private:
  void convert(WorkContext& context, bool writes) {
    Findings& findings = context.findings();
    Tracks tracks{.samples = {context.scratch_folder(), TakeBudget::short_run_bytes}};
    FrameCensus census;
    Eigen::AlignedBox3d box;
    const auto keep = [&](SampleSpan samples) {
      tracks.samples.add(samples);
      std::vector<Observation> frames;
      for (const TrajectorySample& sample : samples) {
        box.extend(Eigen::Vector3d(sample.position.data()));
        if (frames.empty() || frames.back().frame != sample.frame) frames.push_back({sample.frame});
      }
      census.add(frames);
    };
    const TrajectoryHeader header = read_trajectories(file(), keep, findings.warnings);
    tracks.samples.finish();
    if (tracks.samples.size() == 0) {
      throw Error({file()}, "there is no point in the file", "Export the tracks again.");
    }
    take_rate_from(header, findings);
    const double scale = scale_from(header, box.diagonal().norm(), findings);
    const FrameRange frames = frames_to_write(
        take_, census, {header.frames, header.markers.size(), tracks.samples.size()},
        findings.warnings);
    findings.result.edit<TakeResult>().imported = {take_.settings.output.units, frames.first,
                                                   frames.last, header.markers.size(),
                                                   tracks.samples.size()};
    findings.summary = fmt::format("{} points, in {}", tracks.samples.size(),
                                   counted(header.markers.size(), "track"));

    const TakeBudget budget(context.memory_bytes(), 1, take_.settings.motion.smooths());
    const auto writer = open_take_writer(
        take_, {.markers = header.markers, .frames = frames, .has_filling = header.has_filling},
        budget, context, writes);
    Renaming::keeping(header.markers).apply(tracks, [&](SampleSpan in_file) {
      std::vector samples(in_file.begin(), in_file.end());
      for (TrajectorySample& sample : samples) move_to_output(sample, scale);
      writer->add(samples);
    });
    writer->finish();
  }

  const std::filesystem::path& file() const { return take_.sources[0].path; }

  void take_rate_from(const TrajectoryHeader& header, Findings& findings) {
    TakeSettings& settings = take_.settings;
    if (!settings.rate_hz && header.rate_hz > 0) set_rate(settings, header.rate_hz);
    if (header.rate_hz > 0 && std::abs(*settings.rate_hz / header.rate_hz - 1) > 1e-4) {
      findings.warnings.push_back(fmt::format(
          "{} states {:g} frames a second, but its frames are taken at the job's `rate` of {:g}.",
          file().filename().string(), header.rate_hz, *settings.rate_hz));
    }
    require_rate(settings);
  }

  // To the job's units. Millimetres are C3D's default, and our CSV is in the job's already.
  double scale_from(const TrajectoryHeader& header, double width, Findings& findings) const {
    const OutputFrame& output = take_.settings.output;
    std::optional<double> from = metres_per_unit(header.units);
    const std::optional<double> to = metres_per_unit(output.units);
    if (!from && header.rate_hz > 0) {
      constexpr double narrowest_in_mm = 50;
      from = width < narrowest_in_mm ? 1 : 0.001;
      if (*from == 1) {
        findings.warnings.push_back(fmt::format(
            "{} states no units. Its points span only {:.3g}, so they are taken to be in metres.",
            file().filename().string(), width));
      }
    }
    return from && to ? *from / *to / output.scale : 1;
  }

  void move_to_output(TrajectorySample& sample, double scale) const {
    for (int axis = 0; axis < 3; ++axis)
      sample.position[axis] *= scale, sample.sigma[axis] *= scale;
    take_.settings.output.place(sample.position, sample.sigma);
  }

  Take take_;
};

}  // namespace

std::unique_ptr<Work> make_imported_take_work(Take take) {
  return std::make_unique<ImportedTakeWork>(std::move(take));
}

}  // namespace recto
