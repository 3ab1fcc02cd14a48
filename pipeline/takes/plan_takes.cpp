#include "pipeline/takes/plan_takes.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "host/base/file.hpp"
#include "host/io/motion/track_edits.hpp"
#include "pipeline/takes/recording.hpp"
#include "pipeline/takes/smoother.hpp"
#include "pipeline/takes/take_sources.hpp"
#include "pipeline/takes/take_work.hpp"
#include "pipeline/takes/tracks/imported_take.hpp"

namespace recto {
namespace {

void add_motion(const MotionSettings& motion, Fingerprint& fingerprint) {
  fingerprint.add_all(motion.match_tolerance_px, motion.max_step, motion.max_occlusion_frames,
                      motion.min_track_frames, motion.fills_from_bodies, motion.max_spline_frames,
                      motion.lowpass_hz);
  for (const BodyTemplate& body : motion.bodies) {
    fingerprint.add_all(body.name, body.marker_names, body.markers, body.tolerance,
                        body.min_markers);
  }
}

Fingerprint fingerprint_of(const Take& take) {
  const TakeSettings& settings = take.settings;
  const OutputFrame& output = settings.output;
  Fingerprint fingerprint;
  add_motion(settings.motion, fingerprint);
  settings.individuals.add_to(fingerprint);
  fingerprint.add(settings.syncs);
  if (take.edits) fingerprint.add_file(*take.edits);
  const auto& [trial, volume, drops_still, edits_folder] = settings.naming;
  fingerprint.add_all(drops_still, settings.tracks.empty(), volume.has_value());
  if (volume) fingerprint.add_all(volume->low, volume->high);
  if (trial)
    fingerprint.add(std::filesystem::path(trial->text).filename().string()).add_file(trial->text);
  fingerprint.add_all(settings.recording.columns, settings.recording.first_pixel,
                      settings.first_pixel_of_cameras, settings.marker_names,
                      settings.min_confidence, settings.method, settings.least_ray_sine,
                      settings.rate_hz, output.units, output.scale, output.origin, output.axes,
                      output.signs, output.up, take.recorded_cameras, take.videos.true_cameras,
                      take.videos.frame_offsets, settings.videos.frame_offsets.empty());
  for (const TrajectoryFormat& format : settings.formats) fingerprint.add(format.extension);
  for (const VideoLayout& layout : take.videos.layouts) {
    fingerprint.add_all(layout.y_from_bottom, layout.pixel_scale, layout.quarter_turns,
                        layout.is_mirrored, layout.crop_corner_px, layout.crop_size_px);
  }
  for (const Camera& camera : *take.cameras) add_to(fingerprint, camera);
  if (take.images) {
    take.images->add_to(fingerprint);
    return fingerprint;
  }
  for (const ObservationSource& source : take.sources) {
    fingerprint.add(source.camera.value_or(-1));
    if (source.files.empty()) fingerprint.add_file(source.path);
    for (const std::filesystem::path& file : source.files) {
      fingerprint.add(file.filename().string()).add_file(file);
    }
  }
  return fingerprint;
}

Cost cost_of(const Take& take) {
  constexpr double text_bytes_per_second = 1e8, seconds_to_assess = 0.05;
  const std::uint64_t bytes = source_bytes(take.sources);
  // A point's row is about three times as long as the row of one of its views.
  const std::uint64_t bytes_per_format = 3 * bytes / std::max<std::size_t>(take.cameras->size(), 1);
  const Cost images = take.images ? take.images->cost(take_threads()) : Cost();
  const MotionSettings& motion = take.settings.motion;
  const std::uint64_t path_bytes = Smoother::path_bytes(motion);
  return {.peak_bytes = images.peak_bytes + path_bytes +
                        TakeBudget::wanted_bytes(bytes, take_threads(), motion.smooths()),
          .least_bytes = images.least_bytes + path_bytes + TakeBudget::least_bytes,
          .output_bytes = bytes_per_format * take.settings.formats.size(),
          .core_seconds =
              images.core_seconds + seconds_to_assess + double(bytes) / text_bytes_per_second};
}

MatchedSources sources_of(const Take& take, const TakeFiles& files) {
  if (take.images) return {take.images->folders};
  if (!take.settings.tracks.empty()) return {{{files.paths[0]}}};
  return match_sources(files, take.settings.recording.columns, take.recorded_cameras);
}

PlannedItem plan_take(Take take, const TakeFiles& files, const TakeCameras& rig, Plan& plan) {
  PlannedItem item{.name = take.name, .findings = {.warnings = rig.warnings}};
  for (const TrajectoryFormat& format : take.settings.formats) {
    item.outputs.push_back(take.output(format));
  }
  if (!take.settings.motion.bodies.empty()) item.outputs.push_back(take.bodies_output());
  plan.inputs.insert(plan.inputs.end(), files.paths.begin(), files.paths.end());
  if (rig.solved_by) item.needs = {*rig.solved_by};
  // A calibration that failed already may not even know its cameras, and the take fails with it.
  if (rig.solved_by && plan.items[*rig.solved_by].failure) return item;
  try {
    // A file of tracks may state the rate itself, and a damaged video would have.
    if (take.settings.tracks.empty() && !(take.images && take.images->fault))
      require_rate(take.settings);
    MatchedSources matched = sources_of(take, files);
    if (const std::optional<StatedName>& trial = take.settings.naming.label_from) {
      plan.inputs.emplace_back(trial->text);
      if (!is_regular_file(plan.inputs.back())) {
        throw Error(trial->where, fmt::format("there is no file {}", trial->text),
                    "Paths are relative to the job file.");
      }
    }
    take.sources = std::move(matched.sources);
    for (const std::string& note : matched.notes) {
      plan.notes.push_back(fmt::format("take {}: {}", take.name, note));
    }
    if (rig.coefficients) count_as_tracks(*rig.coefficients, take, plan);
    // A mistyped edit should not wait for a long solve.
    if (take.edits) static_cast<void>(read_track_edits(read_file(*take.edits), *take.edits));
    item.fingerprint = fingerprint_of(take);
    item.cost = cost_of(take);
  } catch (const Error& error) {
    item.failure = error.what();
  }
  if (rig.solved_by) item.fingerprint.add(plan.items[*rig.solved_by].fingerprint);
  item.start = [take = std::move(take), checked = rig.checked] {
    return take.settings.tracks.empty() ? make_take_work(take, checked)
                                        : make_imported_take_work(take);
  };
  return item;
}

void plan_table(const TakeSettings& settings, const DotSettings& dots, const TakeCameras& rig,
                Plan& plan) {
  Take take{.settings = settings,
            .cameras = std::make_shared<const std::vector<Camera>>(rig.cameras),
            .recorded_cameras = rig.recorded_cameras,
            .videos = videos_of(settings, rig.cameras)};
  const StatedNames& images = settings.recording.images;
  if (!images.empty()) take.images = find_image_sequences(images, dots, settings.rate_hz);
  if (take.images && take.images->rate_hz && !settings.rate_hz)
    set_rate(take.settings, *take.images->rate_hz);
  const std::vector<TakeFiles> takes =
      take.images ? std::vector{TakeFiles{settings.name.value(), take.images->files()}}
                  : find_take_files(settings);
  if (settings.name && *settings.name != takes[0].name) {
    plan.notes.push_back(fmt::format(
        "take {}: each file of its glob is a take, and is named after the file.", *settings.name));
  }
  for (const TakeFiles& files : takes) {
    take.name = files.name;
    take.edits = settings.naming.edits_folder / (take.name + std::string(track_edits_ending));
    if (!exists(*take.edits)) take.edits.reset();
    plan.claim_name(take.name, settings.place.location("name"));
    plan.items.push_back(plan_take(take, files, rig, plan));
  }
}

}  // namespace

void plan_takes(const Job& job, Plan& plan, const std::optional<TakeCameras>& solved) {
  const auto& [cameras, dots, takes] = *job.takes;
  const std::optional<TakeCameras> rig =
      cameras ? read_take_cameras(*cameras, job.units, plan) : solved;
  for (const TakeSettings& take : takes) {
    plan_table(take, dots, take.tracks.empty() ? rig.value() : TakeCameras(), plan);
  }
}

}  // namespace recto
