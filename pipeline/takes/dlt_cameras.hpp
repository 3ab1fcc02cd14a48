// DLT coefficients as the cameras of takes. They state neither distortion, nor the images' size,
// nor how their pixels count.
#pragma once

#include <filesystem>
#include <optional>
#include <span>

namespace recto {

struct CameraFile;
struct CamerasSettings;
struct Plan;
struct Take;

struct CoefficientPixels {
  std::optional<bool> y_from_bottom;  // As the job states it.
  bool form_mirror_images = false;
  int first_pixel_at_bottom = 1;  // That of their program, for tracks of another.
};

// Gives the cameras that were read from `paths` the lenses and the size that the job states, and
// warns of coefficients that seem to lack their lenses. Returns nothing for other cameras, and for
// coefficients that stay bare.
[[nodiscard]] std::optional<CoefficientPixels> complete_coefficients(
    const CamerasSettings& settings, std::span<const std::filesystem::path> paths, CameraFile& file,
    Plan& plan);

// Makes the cameras of a take, whose sources are known, count pixels as its tracks will.
void count_as_tracks(const CoefficientPixels& pixels, Take& take, Plan& plan);

}  // namespace recto
