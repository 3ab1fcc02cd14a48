// The text of camera files that other programs open. Numbers keep every digit.
#pragma once

#include <span>
#include <string>
#include <string_view>

#include "host/geometry/camera.hpp"

namespace recto {

// The version in the [metadata] table of the files that cameras_as_toml writes.
inline constexpr int camera_toml_format = 1;

// Anipose's layout, which Pose2Sim shares. Every camera needs a lens. `units` are those of the
// poses; empty where they are unknown.
[[nodiscard]] std::string cameras_as_toml(std::span<const Camera> cameras, std::string_view units);

// As cameras.json: one entry for each camera and nothing else, so each names its `units`.
[[nodiscard]] std::string cameras_as_json(std::span<const Camera> cameras, std::string_view units);

// Eleven rows with a column for each camera, as DLTdv reads them. They describe no distortion, so
// they apply to undistorted pixels. Every camera needs a pose. DLTdv's own `first_pixel` is 1.
[[nodiscard]] std::string cameras_as_dlt(std::span<const Camera> cameras, int first_pixel = 0);

}  // namespace recto
