#include "pipeline/calibration/calibration_cameras.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "host/base/text.hpp"
#include "host/io/cameras/dlt_lenses.hpp"
#include "host/io/motion/camera_names.hpp"
#include "pipeline/takes/image_sequences.hpp"
#include "pipeline/takes/take_cameras.hpp"
#include "pipeline/takes/take_sources.hpp"
#include "pipeline/takes/videos/camera_videos.hpp"

namespace recto::calibration {
namespace {

// The words that all have at both ends, unless that would leave a name empty.
void drop_shared_words(std::vector<std::string>& names) {
  std::vector<std::string> rests = names;
  for (int end = 0; end < 2; ++end) {
    const auto [first, last] = std::ranges::minmax(rests);
    const std::string shared(first.begin(), std::ranges::mismatch(first, last).in1);
    for (std::string& name : rests)
      std::ranges::reverse(name.erase(0, shared.find_last_of("_- ") + 1));
  }
  if (std::ranges::count(rests, "") == 0) names = std::move(rests);
}

void set_size(Camera& camera, const ImageSize& size) {
  camera.width_px = size[0], camera.height_px = size[1];
}

// Photos of another size are reported when they are searched.
void take_size_from_photos(Camera& camera, const DotSource& source) {
  if (camera.width_px > 0) return;
  std::vector<std::filesystem::path> files;
  for (const BoardPhoto& photo : source.photos) {
    if (find_camera(photo.camera, {&camera.name, 1})) files.push_back(photo.file);
  }
  if (const auto info = usual_image(files)) {
    camera.width_px = info->width, camera.height_px = info->height;
  }
}

std::vector<std::string> names_in_source(const DotSource& source) {
  std::set<std::string> named;
  std::vector<ObservationSource> of_one_camera;
  for (const BoardPhoto& photo : source.photos) named.insert(photo.camera);
  for (const std::filesystem::path& path : source.tables) {
    for (const ObservationSource& table : find_sources(path)) {
      const std::vector<std::string> names =
          cameras_named_in(table, source.columns, source.wand_markers());
      named.insert(names.begin(), names.end());
      if (names.empty()) of_one_camera.push_back(table);
    }
  }
  drop_copies(of_one_camera);
  const std::vector<std::string> by_file = camera_names_after(of_one_camera);
  named.insert(by_file.begin(), by_file.end());
  return {named.begin(), named.end()};
}

// A camera's files may hold its name among other words, and the job may have renamed it. Names
// that are not all plain to see stay as they are.
template <typename Item>
void name_after_cameras(std::vector<Item>& items, std::string Item::*name,
                        std::span<const std::string> in_files,
                        std::span<const std::string> in_job) {
  std::set<std::string> distinct;
  for (const Item& item : items) distinct.insert(item.*name);
  const std::vector<std::string> own(distinct.begin(), distinct.end());
  if (std::ranges::all_of(own, [&](const std::string& one) { return !!find_camera(one, in_job); }))
    return;
  for (const std::span<const std::string> known : {in_files, in_job}) {
    const std::vector<NamedCamera> found = cameras_in_names(own, known);
    std::set<std::optional<int>> meant{std::nullopt};
    for (const NamedCamera& one : found) meant.insert(one.camera);
    if (meant.size() <= own.size()) continue;
    for (Item& item : items)
      item.*name = in_job[*found[std::ranges::lower_bound(own, item.*name) - own.begin()].camera];
    return;
  }
}

void set_sizes(CalibrationJob& job) {
  for (const auto& [name, size] : job.image_sizes) {
    set_size(job.cameras[named_camera(name, names_of(job.cameras))], size);
  }
  for (Camera& camera : job.cameras) {
    if (job.lens_source) take_size_from_photos(camera, *job.lens_source);
    take_size_from_photos(camera, job.source);
    if (camera.width_px == 0 && job.image_size) set_size(camera, *job.image_size);
    const bool needs_size =
        !camera.has_lens || job.refines_lenses || job.source.y_from_bottom == true;
    if (camera.width_px > 0 || !needs_size) continue;
    throw Error(job.place.location(),
                fmt::format("the image size of camera \"{}\" is unknown", camera.name),
                "Add image_size = [width, height] to [calibration].");
  }
}

}  // namespace

CameraFile read_given_lenses(const StatedNames& intrinsics, Plan& plan) {
  if (intrinsics.empty()) return {};
  const std::vector<std::filesystem::path> paths = matching_paths(intrinsics);
  plan.inputs.insert(plan.inputs.end(), paths.begin(), paths.end());
  CameraFile file = read_cameras(paths);
  plan.warnings.insert(plan.warnings.end(), file.warnings.begin(), file.warnings.end());
  std::ranges::copy(file.notes(), std::back_inserter(plan.notes));
  for (const auto& [name, refusal] : file.refusals) {
    const auto lacks_lens = [&](const Camera& one) { return one.name == name && !one.has_lens; };
    if (std::erase_if(file.cameras, lacks_lens) == 0) continue;
    // A single lens would be taken for that of every camera.
    if (file.cameras.size() < 2) throw Error(refusal);
    plan.warnings.emplace_back(refusal.what());
  }
  if (!std::ranges::all_of(file.cameras, &Camera::has_lens)) {
    throw Error(intrinsics[0].where, "the file holds projection matrices, not lenses",
                "Give image_size = [width, height] in its place, and the lenses will be solved.");
  }
  return file;
}

std::vector<std::string> camera_names_in(const CalibrationJob& job) {
  const DotSource& source = job.lens_source ? *job.lens_source : job.source;
  std::vector<std::string> names = names_in_source(source);
  if (!job.lens_source) {
    for (const SceneMark& mark : job.scene_dots) names.push_back(mark.photo);
  }
  std::ranges::sort(names, natural_less);
  names.erase(std::unique(names.begin(), names.end()), names.end());
  // Pose2Sim has the folder "int_cam01_img" and the photo "cam01_ext.png".
  const bool is_after_files = job.lens_source ? source.tables.empty() : !job.scene_dots.empty();
  if (is_after_files && names.size() > 1) drop_shared_words(names);
  return names;
}

void choose_cameras(CameraFile given, std::vector<std::string> names, CalibrationJob& job) {
  std::vector<Camera>& lenses = given.cameras;
  if (lenses.size() > 1) {
    job.cameras = std::move(lenses);
  } else {
    for (std::string& name : names) {
      job.cameras.push_back(lenses.empty()
                                ? Camera{.lens = {.fisheye = job.is_fisheye}, .has_lens = false}
                                : lenses[0]);
      job.cameras.back().name = std::move(name);
    }
  }
  const std::vector<std::string> in_files = names_of(job.cameras);
  rename_cameras(job.names, job.cameras);
  const std::vector<std::string> in_job = names_of(job.cameras);
  name_after_cameras(job.source.photos, &BoardPhoto::camera, in_files, in_job);
  name_after_cameras(job.scene_dots, &SceneMark::photo, in_files, in_job);
  for (std::optional<DotSource>* source : {&job.lens_source, &job.origin_source}) {
    if (*source) name_after_cameras((*source)->photos, &BoardPhoto::camera, in_files, in_job);
  }
  set_sizes(job);
  for (Camera& camera : job.cameras) {
    if (!given.counts_like_tracks) break;
    recount_pixels(camera, job.source.convention().first_pixel, job.source.y_from_bottom == true);
  }
  job.is_excluded.resize(job.cameras.size());
  for (const StatedName& name : job.excluded)
    job.is_excluded[named_camera(name, names_of(job.cameras))] = true;
  job.given_offsets.resize(job.cameras.size());
  for (const auto& [name, frames] : job.frame_offsets)
    job.given_offsets[named_camera(name, in_job)] = frames;
  for (std::size_t index = 0; index < job.cameras.size(); ++index) {
    if (!job.is_excluded[index]) job.cameras_to_solve.push_back(job.cameras[index]);
  }
}

}  // namespace recto::calibration
