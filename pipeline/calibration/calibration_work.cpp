#include "pipeline/calibration/calibration_work.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "host/base/file.hpp"
#include "host/calibration/handedness.hpp"
#include "host/calibration/lens_choice.hpp"
#include "host/io/cameras/camera_writer.hpp"
#include "kernels/shared/triangulation_batch.hpp"
#include "pipeline/calibration/calibration_report.hpp"
#include "pipeline/calibration/origin_recording.hpp"
#include "pipeline/calibration/point_tables.hpp"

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

void require_rig_size(const Target& target, std::size_t cameras) {
  const std::size_t least = target.shape == Target::Shape::wand ? 2 : 1;
  if (cameras >= least && cameras <= most_rig_cameras) return;
  throw Error(fmt::format("a {} calibrates {} to {} cameras, and this calibration has {}",
                          target.noun(), least, most_rig_cameras, cameras),
              "Check the camera column of the observations, or list a file for each camera.");
}

YAxis y_axis_of(const DotSource& source) {
  if (!source.photos.empty()) return YAxis::of_photos;
  if (source.y_from_bottom) return *source.y_from_bottom ? YAxis::stated_up : YAxis::stated_down;
  return source.convention().is_certain ? YAxis::presumed_down : YAxis::unknown;
}

class CalibrationWork final : public Work {
 public:
  CalibrationWork(std::shared_ptr<const CalibrationJob> job, CheckedCameras checked)
      : job_(std::move(job)), checked_(std::move(checked)) {}

  void prepare(WorkContext& context) override {
    std::vector<Camera> cameras = job_->cameras_to_solve;
    if (job_->lens_source) {
      VideoStarts unrelated{.are_sought = false};
      lenses_ = calibrate_lenses(read_dots(*job_->lens_source, context, &unrelated), cameras,
                                 job_->allowed_terms);
      for (std::size_t index = 0; index < cameras.size(); ++index) {
        cameras[index].lens = lenses_[index].fit.cameras[0].lens;
        cameras[index].has_lens = true, cameras[index].has_pose = false;
      }
    }
    if (job_->finds_poses) {
      find_poses(std::move(cameras), context);
    } else {
      calibration_.fit.cameras = std::move(cameras);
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
  // With `starts`, videos keep their own frame numbers. Otherwise they are lined up.
  Recording read_dots(const DotSource& source, WorkContext& context,
                      VideoStarts* starts = nullptr) const {
    std::vector<std::string>& warnings = context.findings().warnings;
    const std::vector<Camera>& cameras = job_->cameras;
    Recording recording;
    if (!source.photos.empty()) {
      recording = starts ? find_unshifted_corners(source, cameras, *starts, warnings)
                         : find_board_corners(source, cameras, warnings);
    } else if (source.tables.empty()) {
      recording = clicked_recording(job_->scene_dots, source, cameras);
    } else {
      recording = (source.target.markers.empty() ? read_point_tables : read_dot_tables)(
          source, cameras, warnings);
    }
    drop_excluded(job_->is_excluded, recording);
    return recording;
  }

  CalibrationSettings settings_for(std::span<const Camera> cameras, const VideoStarts& starts,
                                   WorkContext& context) const {
    CalibrationSettings settings{.allowed_terms = job_->allowed_terms,
                                 .on_progress = [&](double share) { context.set_progress(share); },
                                 .syncs = job_->syncs};
    for (std::size_t index = 0; index < starts.frame_offsets.size(); ++index) {
      if (!job_->is_excluded[index]) settings.frame_offsets.push_back(starts.frame_offsets[index]);
    }
    if (job_->background_source)
      settings.background = read_dots(*job_->background_source, context).frames;
    for (std::size_t index = 0; index < cameras.size() && job_->refines_lenses; ++index) {
      std::optional<LensVector>& sigmas = settings.given_lens_sigmas.emplace_back();
      if (cameras[index].lens.is_rational()) {
        context.findings().warnings.push_back(fmt::format(
            "the lens of camera \"{}\" has a k4, k5 or k6, so it is held and not refined.",
            cameras[index].name));
      } else {
        sigmas = lenses_.empty() ? usual_lens_sigmas() : lenses_[index].lens_sigmas[0];
      }
    }
    return settings;
  }

  void find_poses(std::vector<Camera> cameras, WorkContext& context) {
    VideoStarts starts{job_->syncs, job_->given_offsets};
    Recording recording = read_dots(job_->source, context, &starts);
    require_rig_size(job_->source.target, cameras.size());
    // Read first, so that a fault in it does not wait for the adjustment.
    std::optional<Recording> of_origin;
    if (job_->origin)
      of_origin = job_->origin_source ? read_dots(*job_->origin_source, context) : recording;
    const CalibrationSettings settings = settings_for(cameras, starts, context);
    calibration_ = calibrate(std::move(recording), std::move(cameras), settings);
    origin_ = of_origin ? origin_from(std::move(*of_origin), *job_, calibration_)
                        : guess_origin(job_->source.target, calibration_.fit, job_->up);
    calibration_.fit.move_world(origin_.new_from_old);
    if (auto doubt = doubt_world()) context.findings().warnings.push_back(std::move(*doubt));
  }

  std::optional<std::string> doubt_world() const {
    const YAxis y_axis = y_axis_of(job_->source);
    const std::optional<OriginSettings>& origin = job_->origin;
    if (origin && origin->kind == OriginKind::thrown)
      return judge_thrown_world(calibration_, y_axis, job_->up);
    const Target* floor = nullptr;
    if (origin && origin->kind == OriginKind::floor) floor = &origin->recording.target;
    if (job_->source.target.shape == Target::Shape::scene) floor = &job_->source.target;
    return judge_world(calibration_, y_axis, floor, job_->up);
  }

  void report(WorkContext& context, Backend& backend) const {
    if (!job_->finds_poses) return report_lenses(*job_, lenses_, backend, context.findings());
    report_calibration(*job_, calibration_, origin_, lenses_, backend, context.findings());
  }

  std::shared_ptr<const CalibrationJob> job_;
  CheckedCameras checked_;
  std::vector<Calibration> lenses_;  // From each camera's own recording, if there is one.
  Calibration calibration_;
  Origin origin_;
};

}  // namespace

std::unique_ptr<Work> make_calibration_work(std::shared_ptr<const CalibrationJob> job,
                                            CheckedCameras checked) {
  return std::make_unique<CalibrationWork>(std::move(job), std::move(checked));
}

}  // namespace recto::calibration
