#include "pipeline/calibration/plan_calibration.hpp"

#include <algorithm>
#include <cmath>

#include "host/geometry/camera.hpp"
#include "pipeline/calibration/calibration_cameras.hpp"
#include "pipeline/calibration/calibration_work.hpp"
#include "pipeline/job/take_settings.hpp"

namespace recto {
namespace {

using calibration::CalibrationJob;

std::vector<const calibration::DotSource*> sources_of(const CalibrationJob& job) {
  std::vector<const calibration::DotSource*> sources;
  if (job.finds_poses) sources.push_back(&job.source);
  for (const auto* source : {&job.origin_source, &job.lens_source, &job.background_source}) {
    if (*source) sources.push_back(&**source);
  }
  return sources;
}

Cost calibration_cost(const CalibrationJob& job) {
  constexpr double bytes_per_row = 30, bytes_per_dot = 900, bytes_per_adjusted_dot = 900;
  constexpr double most_adjusted_dots = 150'000, bytes_per_pixel = 8;
  double dots = 0, photos = 0, pixels = 0;
  for (const calibration::DotSource* source : sources_of(job)) {
    photos += double(source->photos.size());
    dots += double(source->photos.size() * source->target.markers.size());
    for (const std::filesystem::path& table : source->tables) {
      std::error_code is_folder;
      const std::uintmax_t bytes = std::filesystem::file_size(table, is_folder);
      if (!is_folder) dots += double(bytes) / bytes_per_row;
    }
  }
  for (const Camera& camera : job.cameras) {
    if (photos > 0) pixels = std::max(pixels, 1.0 * camera.width_px * camera.height_px);
  }
  const double adjusted = std::min(dots, most_adjusted_dots), cameras = double(job.cameras.size());
  constexpr int camera_unknowns = lens_term_count + 8;
  const double matrix_bytes = sizeof(double) * std::pow(camera_unknowns * cameras, 2);
  const auto bytes = std::uint64_t(4e6 + bytes_per_dot * dots + bytes_per_adjusted_dot * adjusted +
                                   10 * matrix_bytes +
                                   bytes_per_pixel * pixels * calibration::board_photos_at_once);
  return {.peak_bytes = bytes,
          .least_bytes = bytes,
          .output_bytes = 600 * job.cameras.size(),
          .core_seconds = 0.1 * cameras + 3e-5 * adjusted + 5e-8 * pixels * photos};
}

Fingerprint fingerprint_of(const CalibrationJob& job) {
  Fingerprint fingerprint;
  for (const calibration::DotSource* source : sources_of(job)) source->add_to(fingerprint);
  if (const auto& origin = job.origin)
    fingerprint.add_all(origin->height, origin->frames, origin->kind, origin->rate_hz);
  for (const calibration::SceneMark& mark : job.scene_dots)
    fingerprint.add_all(mark.photo, mark.point, mark.x_px, mark.y_px);
  for (const Camera& camera : job.cameras) add_to(fingerprint, camera);
  return fingerprint.add_all(job.allowed_terms.to_ulong(), job.writes_dlt, job.units, job.up,
                             job.is_excluded, job.finds_poses, job.refines_lenses, job.syncs,
                             job.given_offsets, job.lens_source.has_value(),
                             job.background_source.has_value());
}

calibration::DotSource find_inputs(const calibration::TargetSettings& recording, Plan& plan) {
  calibration::DotSource source = find_dot_source(recording);
  std::ranges::move(source.files(), std::back_inserter(plan.inputs));
  return source;
}

void find_other_inputs(const Job& job, CalibrationJob& settings, Plan& plan) {
  if (!settings.finds_poses && !job.takes->takes.empty() && !job.takes->cameras) {
    throw Error(settings.place.location(), "the takes need poses, and this gives only lenses",
                "Add [calibration.wand], [calibration.board] or [calibration.scene].");
  }
  if (settings.lens_recording) {
    settings.lens_source =
        settings.finds_poses ? find_inputs(*settings.lens_recording, plan) : settings.source;
  }
  if (settings.background) settings.background_source = find_inputs(*settings.background, plan);
  if (settings.source.target.shape == calibration::Target::Shape::scene)
    settings.scene_dots = read_scene(settings, settings.units, settings.source, plan);
}

void note_y_axis(const calibration::DotSource& source, Plan& plan) {
  if (source.y_from_bottom.has_value() || source.convention().is_certain) return;
  plan.notes.push_back(source.tables[0].filename().string() +
                       " is read with y from the top, as DLTdv 8 writes it. For DLTdv 7 or Argus, "
                       "set y_from = \"bottom\".");
}

// A fault in the recording, unlike one in the job, costs only this item and the takes.
template <typename Step>
void unless_failed(PlannedItem& item, Step step) {
  try {
    if (!item.failure) step();
  } catch (const Error& error) {
    item.failure = error.what();
  }
}

}  // namespace

std::optional<TakeCameras> plan_calibration(const Job& job, Plan& plan) {
  if (!job.calibration) return std::nullopt;
  const auto settings = std::make_shared<CalibrationJob>(
      CalibrationJob{*job.calibration, job.units, Eigen::Vector3d(job.up.data()),
                     find_inputs(job.calibration->recording, plan)});
  if (const auto& origin = settings->origin; origin && origin->recording.names_files()) {
    settings->origin_source = find_inputs(origin->recording, plan);
  }
  if (settings->origin) {
    (settings->origin_source ? *settings->origin_source : settings->source).wanted_frames =
        settings->origin->frames;
  }
  CameraFile lenses = calibration::read_given_lenses(settings->intrinsics, plan);
  find_other_inputs(job, *settings, plan);

  PlannedItem item{.name = "cameras", .outputs = {solved_cameras_file}};
  if (settings->writes_dlt) item.outputs.emplace_back(calibration::dlt_file_name);
  std::vector<std::string> names;
  if (lenses.cameras.size() < 2) unless_failed(item, [&] { names = camera_names_in(*settings); });
  if (!item.failure) choose_cameras(std::move(lenses), std::move(names), *settings);
  unless_failed(item, [&] { item.fingerprint = fingerprint_of(*settings); });
  unless_failed(item, [&] { note_y_axis(settings->source, plan); });
  item.cost = calibration_cost(*settings);
  TakeCameras solved{.cameras = settings->cameras_to_solve,
                     .recorded_cameras = names_of(settings->cameras),
                     .solved_by = plan.items.size(),
                     .checked = std::make_shared<std::vector<Camera>>()};
  item.start = [settings, checked = solved.checked] {
    return make_calibration_work(settings, checked);
  };
  plan.items.push_back(std::move(item));
  return solved;
}

}  // namespace recto
