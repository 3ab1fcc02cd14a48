#include "pipeline/takes/tracks/file_writer.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "pipeline/preview/motion_sketch.hpp"
#include "pipeline/preview/preview.hpp"
#include "pipeline/takes/edits/kept_tracks.hpp"
#include "pipeline/takes/motion_report.hpp"

namespace recto {
namespace {

// A TRC of the markers that are called "<individual>:<keypoint>", under their keypoints' names.
class IndividualTrc final : public TrajectoryWriter {
 public:
  IndividualTrc(const Take& take, const std::string& individual, TrajectoryHeader header,
                WorkContext& context) {
    const std::string prefix = individual + ":";
    for (const std::string& name : std::exchange(header.markers, {})) {
      places_.emplace_back();
      if (!name.starts_with(prefix)) continue;
      places_.back() = header.markers.size();
      header.markers.push_back(name.substr(prefix.size()));
    }
    header.name = take.name + "." + individual + ".trc";
    trc_ = open_trc(context.stage(header.name), header);
  }

  void write(std::span<const TrajectorySample> samples) override {
    std::vector<TrajectorySample> own;
    for (const TrajectorySample& sample : samples) {
      if (const auto place = places_[sample.marker]) own.emplace_back(sample).marker = *place;
    }
    trc_->write(own);
  }

  void finish() override { trc_->finish(); }

 private:
  std::vector<std::optional<std::uint32_t>> places_;
  std::unique_ptr<TrajectoryWriter> trc_;
};

class FileWriter final : public TakeWriter {
 public:
  FileWriter(const Take& take, const TakeContent& content, const TakeBudget& budget,
             WorkContext& context, bool writes)
      : take_(take),
        context_(context),
        header_{take.name,
                content.markers,
                content.frames,
                take.settings.rate_hz.value_or(0),
                take.settings.output.units,
                take.settings.motion.fills() || content.has_filling},
        sketch_(header_, take.settings.output.up),
        finisher_(take, header_, context.scratch_folder(), budget.sample_run_bytes,
                  [this](auto samples, auto poses) { write(samples, poses); }) {
    if (header_.markers.empty()) {
      throw Error(take.settings.place.location(), "no track of the take is left to write",
                  "Check its `drop_still` and its edits.");
    }
    warn_of_c3d_frames();
    if (writes) open_files(content.individuals);
    if (writes && !take.edits) kept_ = open_kept_tracks(take, content.markers, context);
  }

  void add(std::span<const TrajectorySample> samples) override {
    if (kept_) kept_->write(samples);
    finisher_.add(samples);
  }

  void finish() override {
    finisher_.finish();
    report_finish(take_, finisher_.tally(), context_.findings());
    context_.findings().result.edit<TakeResult>().worst_points = sketch_.worst_points();
    if (writers_.empty()) return;
    for (const auto& writer : writers_) writer->finish();
    if (poses_) poses_->finish();
    if (kept_) kept_->finish();
    Preview()
        .add_data("motion", sketch_.json())
        .stage(context_, take_.output(take_.settings.formats[0]));
  }

 private:
  // A camera that started before the reference camera gives frames below 0.
  void warn_of_c3d_frames() const {
    const auto is_c3d = [](const TrajectoryFormat& format) { return format.open == open_c3d; };
    if (header_.frames.first >= 0 || std::ranges::none_of(take_.settings.formats, is_c3d)) return;
    context_.findings().warnings.push_back(
        fmt::format("the take starts at frame {0}, which C3D cannot number, so the C3D file's "
                    "times are {1} frames later than "
                    "the take's. For one numbering, add {1} to every camera in `frame_offsets`.",
                    header_.frames.first, -header_.frames.first));
  }

  void open_files(std::span<const std::string> individuals) {
    TrajectoryHeader header = header_;
    for (const TrajectoryFormat& format : take_.settings.formats) {
      header.name = take_.output(format);
      writers_.push_back(format.open(context_.stage(header.name), header));
      if (format.open != open_trc) continue;
      for (const std::string& individual : individuals) {
        const auto is_own = [&](const auto& marker) {
          return marker.starts_with(individual + ":");
        };
        if (std::ranges::none_of(header.markers, is_own)) continue;
        writers_.push_back(std::make_unique<IndividualTrc>(take_, individual, header, context_));
      }
    }
    std::vector<std::string> bodies;
    for (const BodyTemplate& body : take_.settings.motion.bodies) bodies.push_back(body.name);
    if (bodies.empty()) return;
    poses_.emplace(context_.stage(take_.bodies_output()), bodies, header.units);
  }

  void write(std::span<const TrajectorySample> samples, std::span<const BodySample> poses) {
    for (const auto& writer : writers_) writer->write(samples);
    if (poses_) poses_->write(poses);
    sketch_.add(samples);
  }

  const Take& take_;
  WorkContext& context_;
  TrajectoryHeader header_;
  MotionSketch sketch_;
  Finisher finisher_;
  std::vector<std::unique_ptr<TrajectoryWriter>> writers_;
  std::optional<BodyPoseWriter> poses_;
  std::unique_ptr<TrajectoryWriter> kept_;  // For the studio.
};

}  // namespace

std::unique_ptr<TakeWriter> open_file_writer(const Take& take, const TakeContent& content,
                                             const TakeBudget& budget, WorkContext& context,
                                             bool writes) {
  return std::make_unique<FileWriter>(take, content, budget, context, writes);
}

}  // namespace recto
