#include "pipeline/takes/tracks/take_writer.hpp"

#include <algorithm>

#include "pipeline/preview/motion_sketch.hpp"
#include "pipeline/preview/preview.hpp"
#include "pipeline/takes/motion_report.hpp"
#include "pipeline/takes/tracks/edited_tracks.hpp"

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
                take.settings.motion.fills()},
        sketch_(header_, take.settings.output.up),
        finisher_(take, header_, context.scratch_folder(), budget.sample_run_bytes,
                  [this](auto samples, auto poses) { write(samples, poses); }) {
    if (writes) open_files(content.individuals);
  }

  void add(std::span<const TrajectorySample> samples) override { finisher_.add(samples); }

  void finish() override {
    finisher_.finish();
    report_finish(take_, finisher_.tally(), context_.findings());
    if (writers_.empty()) return;
    for (const auto& writer : writers_) writer->finish();
    if (poses_) poses_->finish();
    Preview()
        .add_data("motion", sketch_.json())
        .stage(context_, take_.output(take_.settings.formats[0]));
  }

 private:
  void open_files(std::span<const std::string> individuals) {
    TrajectoryHeader header = header_;
    for (const TrajectoryFormat& format : take_.settings.formats) {
      header.name = take_.output(format);
      writers_.push_back(format.open(context_.stage(header.name), header));
      if (format.open != open_trc) continue;
      for (const std::string& individual : individuals) {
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
};

// The points wait on disk until their tracks have names.
class NamingWriter final : public TakeWriter {
 public:
  NamingWriter(const Take& take, TakeContent content, const TakeBudget& budget,
               WorkContext& context, bool writes)
      : take_(take),
        content_(std::move(content)),
        budget_(budget),
        context_(context),
        writes_(writes),
        tracks_{content_.markers, {context.scratch_folder(), TakeBudget::short_run_bytes}} {}

  void add(std::span<const TrajectorySample> samples) override { tracks_.samples.add(samples); }

  void finish() override {
    tracks_.samples.finish();
    if (take_.edits) tracks_ = apply_edits(take_, std::move(tracks_), context_);
    content_.markers = tracks_.markers;
    FileWriter files(take_, content_, budget_, context_, writes_);
    for (const FrameRange& chunk : tracks_.samples.cut_into_chunks(TakeBudget::chunk_length)) {
      std::vector<TrajectorySample> samples = tracks_.samples.load(chunk);
      std::ranges::sort(samples, {}, [](const auto& at) { return std::pair(at.frame, at.marker); });
      files.add(samples);
    }
    files.finish();
  }

 private:
  const Take& take_;
  TakeContent content_;
  TakeBudget budget_;
  WorkContext& context_;
  bool writes_;
  Tracks tracks_;
};

}  // namespace

std::unique_ptr<TakeWriter> open_take_writer(const Take& take, TakeContent content,
                                             const TakeBudget& budget, WorkContext& context,
                                             bool writes) {
  if (!take.edits) return std::make_unique<FileWriter>(take, content, budget, context, writes);
  return std::make_unique<NamingWriter>(take, std::move(content), budget, context, writes);
}

}  // namespace recto
