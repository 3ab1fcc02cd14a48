#include "pipeline/takes/dlt_cameras.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "host/io/cameras/dlt_lenses.hpp"
#include "pipeline/plan/plan.hpp"
#include "pipeline/takes/take.hpp"
#include "pipeline/takes/take_sources.hpp"

namespace recto {
namespace {

void refuse_keys_of_coefficients(const CamerasSettings& settings) {
  for (const auto& [key, is_stated] : {std::pair{"intrinsics", !settings.intrinsics.empty()},
                                       {"y_from", settings.y_from_bottom.has_value()},
                                       {"undistorted", settings.tracks_are_undistorted}}) {
    if (!is_stated) continue;
    throw Error(settings.place.location(key),
                fmt::format("`{}` is for DLT coefficients, and these cameras have lenses", key),
                "Remove it.");
  }
}

void join_stated_lenses(const CamerasSettings& settings, CameraFile& file, Plan& plan) {
  if (!std::ranges::all_of(file.cameras, is_bare_matrix)) {
    throw Error(settings.intrinsics[0].where, "`file` already holds the cameras' lenses",
                "Name the lenses in only one of `file` and `intrinsics`.");
  }
  const std::vector<std::filesystem::path> paths = matching_paths(settings.intrinsics);
  plan.inputs.insert(plan.inputs.end(), paths.begin(), paths.end());
  join_lenses(read_cameras(paths), {paths[0]}, file);
}

void doubt_bare_coefficients(const std::filesystem::path& path, CameraFile& file) {
  std::error_code unreadable;
  const bool is_folder = is_directory(path, unreadable);
  const auto sign = sign_of_undistortion(is_folder ? path / "" : path, file.cameras);
  if (!sign) return;
  file.warnings.push_back(fmt::format(
      "{} seems to be for undistorted pixels, since {}. Without its lenses, lengths can be wrong "
      "by several percent. Name the camera profile as `intrinsics` in [cameras], or write "
      "undistorted = true there if the tracks have no distortion.",
      path.filename().string(), *sign));
}

bool lacks_height(const Camera& camera) { return camera.height_px == 0; }

constexpr const char* add_image_size = "Add image_size = [width, height] to [cameras].";

}  // namespace

std::optional<CoefficientPixels> complete_coefficients(const CamerasSettings& settings,
                                                       std::span<const std::filesystem::path> paths,
                                                       CameraFile& file, Plan& plan) {
  const bool are_coefficients =
      file.counts_like_tracks && std::ranges::all_of(file.cameras, &Camera::has_pose);
  if (!are_coefficients) refuse_keys_of_coefficients(settings);
  if (!settings.intrinsics.empty()) join_stated_lenses(settings, file, plan);
  for (Camera& camera : file.cameras) {
    if (!settings.image_size || (!are_coefficients && camera.width_px > 0)) continue;
    camera.width_px = settings.image_size->front(), camera.height_px = settings.image_size->back();
  }
  if (!are_coefficients) return std::nullopt;
  const bool are_bare = std::ranges::all_of(file.cameras, is_bare_matrix);
  if (!are_bare && settings.tracks_are_undistorted) {
    throw Error(settings.place.location("undistorted"),
                "tracks that are undistorted need no lenses",
                "Remove either `undistorted` or the camera profile.");
  }
  if (are_bare && !settings.tracks_are_undistorted) doubt_bare_coefficients(paths[0], file);
  if (settings.y_from_bottom == true && std::ranges::any_of(file.cameras, lacks_height)) {
    throw Error(settings.place.location("y_from"), "the images' height is unknown", add_image_size);
  }
  if (are_bare && !settings.image_size) return std::nullopt;
  return CoefficientPixels{settings.y_from_bottom, form_mirror_images(file.cameras),
                           std::ranges::any_of(paths, is_named_by_argus) ? 0 : 1};
}

void count_as_tracks(const CoefficientPixels& pixels, Take& take, Plan& plan) {
  RecordingKeys& tracks = take.settings.recording;
  std::optional<int>& first_pixel = take.settings.first_pixel_of_cameras;
  const PixelConvention usual =
      take.images ? PixelConvention() : pixel_convention_of(take.sources[0]);
  // A table of DLTdv or Argus, whichever way it counts, is of the kind that they were made from.
  const bool are_own_tracks = !usual.is_certain;
  const bool tracks_from_bottom = tracks.y_from_bottom.value_or(false);
  const bool from_bottom = pixels.y_from_bottom.value_or(
      are_own_tracks ? tracks_from_bottom : pixels.form_mirror_images);
  if (!first_pixel) {
    const int of_tracks = tracks.first_pixel.value_or(usual.first_pixel);
    first_pixel = from_bottom && !tracks_from_bottom ? pixels.first_pixel_at_bottom : of_tracks;
    if (are_own_tracks && from_bottom == tracks_from_bottom) tracks.first_pixel = of_tracks;
  }
  if (!from_bottom) return;
  std::vector<Camera> cameras = *take.cameras;
  if (std::ranges::any_of(cameras, lacks_height)) {
    throw Error(take.settings.place.location(),
                "the DLT coefficients seem to count y from the bottom, and the height is unknown",
                std::string(add_image_size) + " If they do not, write y_from = \"top\" there.");
  }
  for (Camera& camera : cameras) {
    recount_pixels(camera, *first_pixel, true);
    recount_pixels(camera, -*first_pixel, false);  // It is subtracted when the take is read.
  }
  take.cameras = std::make_shared<const std::vector<Camera>>(std::move(cameras));
  if (pixels.y_from_bottom || tracks_from_bottom) return;
  plan.notes.push_back(fmt::format(
      "take {}: the DLT coefficients form mirror images, so they are taken to count y from the "
      "bottom. If their axes are left-handed instead, write y_from = \"top\" in [cameras].",
      take.name));
}

}  // namespace recto
