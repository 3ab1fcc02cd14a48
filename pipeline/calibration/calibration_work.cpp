#include "pipeline/calibration/calibration_work.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "host/base/file.hpp"
#include "host/calibration/handedness.hpp"
#include "host/io/cameras/camera_writer.hpp"
#include "kernels/shared/triangulation_batch.hpp"
#include "pipeline/calibration/calibration_report.hpp"

namespace recto::calibration {
namespace {

// Renumbers the other cameras' dots.
void drop_excluded(const std::vector<bool>& is_excluded, Recording& recording) {
  for (Frame& frame : recording.frames) {
    std::erase_if(frame.views, [&](const View& view) { return is_excluded[view.camera]; });
    for (View& view : frame.views) {
      view.camera = int(std::count(is_excluded.begin(), is_excluded.begin() + view.camera, false));
      for (Dot& dot : view.dots) dot.camera = view.camera;
    }
  }
}

void keep_frames(const std::vector<double>& numbers, Recording& recording) {
  if (numbers.empty()) return;
  std::erase_if(recording.frames, [&](const Frame& frame) {
    return std::ranges::count(numbers, double(frame.number)) == 0;
  });
  if (!recording.frames.empty()) return;
  throw Error("none of the `frames` of [calibration.origin] is in the recording",
              "List frames by the numbers that the observations or the photos' names give them.");
}

void require_rig_size(const Target& target, std::size_t cameras) {
  const std::size_t least = target.shape == Target::Shape::wand ? 2 : 1;
  if (cameras >= least && cameras <= most_rig_cameras) return;
  throw Error(fmt::format("a {} calibrates {} to {} cameras, and this calibration has {}",
                          target.noun(), least, most_rig_cameras, cameras),
              "Check the camera column of the observations, or list a file for each camera.");
}

YAxis y_axis_of(const DotSource& source) {
  if (source.tables.empty()) return YAxis::of_photos;
  if (source.y_from_bottom) return *source.y_from_bottom ? YAxis::stated_up : YAxis::stated_down;
  return source.convention().is_certain ? YAxis::presumed_down : YAxis::unknown;
}

class CalibrationWork final : public Work {
 public:
  CalibrationWork(std::shared_ptr<const CalibrationJob> job, CheckedCameras checked)
      : job_(std::move(job)), checked_(std::move(checked)) {}

  void prepare(WorkContext& context) override {
    std::vector<Camera> cameras = job_->cameras_to_solve;
    Recording recording = read_dots(job_->source, context);
    require_rig_size(job_->source.target, cameras.size());
    // Read first, so that a fault in it does not wait for the adjustment.
    std::optional<Recording> floor;
    if (const std::optional<OriginSettings>& origin = job_->origin) {
      floor = job_->origin_source ? read_dots(*job_->origin_source, context) : recording;
      keep_frames(origin->frames, *floor);
    }
    calibration_ =
        calibrate(std::move(recording), std::move(cameras),
                  {job_->allowed_terms, [&](double share) { context.set_progress(share); }});
    RigFit& fit = calibration_.fit;
    origin_ = floor ? find_origin(std::move(*floor), fit, job_->up, job_->origin.value().height)
                    : guess_origin(job_->source.target, fit, job_->up);
    fit.move_world(origin_.new_from_old);
    const Target* floor_target = job_->origin ? &job_->origin->recording.target : nullptr;
    if (auto doubt = judge_world(calibration_, y_axis_of(job_->source), floor_target, job_->up)) {
      context.findings().warnings.push_back(std::move(*doubt));
    }
  }

  void produce(WorkContext& context, Backend& backend) override {
    report(context, backend);
    const std::vector<Camera>& cameras = calibration_.fit.cameras;
    write_file(context.stage(solved_cameras_file), cameras_as_toml(cameras, job_->units));
    if (!job_->writes_dlt) return;
    write_file(context.stage(dlt_file_name),
               cameras_as_dlt(cameras, job_->source.convention().first_pixel));
  }

  void check(WorkContext& context, Backend& backend) override {
    prepare(context);
    report(context, backend);
    *checked_ = calibration_.fit.cameras;
  }

 private:
  Recording read_dots(const DotSource& source, WorkContext& context) const {
    const auto read = source.photos.empty() ? read_dot_tables : find_board_corners;
    Recording recording = read(source, job_->cameras, context.findings().warnings);
    drop_excluded(job_->is_excluded, recording);
    return recording;
  }

  void report(WorkContext& context, Backend& backend) const {
    report_calibration(*job_, calibration_, measure_quality(backend, calibration_), origin_,
                       context.findings());
  }

  std::shared_ptr<const CalibrationJob> job_;
  CheckedCameras checked_;
  Calibration calibration_;
  Origin origin_;
};

}  // namespace

std::unique_ptr<Work> make_calibration_work(std::shared_ptr<const CalibrationJob> job,
                                            CheckedCameras checked) {
  return std::make_unique<CalibrationWork>(std::move(job), std::move(checked));
}

}  // namespace recto::calibration
