// DLT coefficients describe no distortion. easyWand and Argus solve them on pixels that they have
// undistorted with a camera profile, so the two belong together.
#pragma once

#include <filesystem>
#include <optional>
#include <span>
#include <string>

#include "host/io/cameras/camera_file.hpp"

namespace recto {

[[nodiscard]] bool is_bare_matrix(const Camera& camera);
[[nodiscard]] bool is_lens_alone(const Camera& camera);

// Gives each matrix its lens, in order; a single lens is that of all. The cameras then project as
// the coefficients do followed by the distortion, so their poses are only nearly rigid.
// `where` names the lenses.
void join_lenses(const CameraFile& lenses, const Location& where, CameraFile& matrices);

// Whether the cameras form mirror images of a right-handed world, as with y from the bottom.
[[nodiscard]] bool form_mirror_images(std::span<const Camera> cameras);

// From pixels that count from `first_pixel`, and perhaps from the bottom, to ours. For the latter
// the camera needs its height.
void recount_pixels(Camera& camera, int first_pixel, bool y_from_bottom);

// The camera profile in the folder of the coefficients that agrees best with them, if any does.
[[nodiscard]] std::optional<std::filesystem::path> profile_beside(const std::filesystem::path& file,
                                                                  std::span<const Camera> matrices);

// Why the coefficients of a file seem to be for undistorted pixels, if they do.
[[nodiscard]] std::optional<std::string> sign_of_undistortion(const std::filesystem::path& file,
                                                              std::span<const Camera> matrices);

[[nodiscard]] bool is_named_by_argus(const std::filesystem::path& coefficients);

}  // namespace recto
