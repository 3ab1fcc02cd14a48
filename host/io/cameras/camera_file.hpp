// Calibrations as other programs write them.
#pragma once

#include <filesystem>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "host/base/error.hpp"
#include "host/geometry/camera.hpp"

namespace recto {

struct CameraFile {
  std::vector<Camera> cameras;       // In the file's order, each lens with its fold limit set.
  std::optional<std::string> units;  // Of the poses, where the format states them: "mm".
  bool is_unscaled = false;          // It states that they have no true length.
  std::vector<std::string> warnings;
  // By name, why a camera lacks the pose, or both the pose and the lens, that the file gives it.
  std::map<std::string, Error> refusals;
  // The worst residual of the lenses that were fitted in place of another program's model.
  std::optional<double> lens_fit_px;
  double lens_fit_reach = 1;  // The least share of the way to the corners that they cover.
  // Matrices and camera profiles count pixels as the tracks did that they were made from.
  bool counts_like_tracks = false;

  [[nodiscard]] std::vector<std::string> notes() const;
};

// A lens is refused if the nearest one that recto can apply misses it by more, anywhere.
inline constexpr double most_lens_fit_px = 1;

// One file or folder that holds all the cameras, or one file for each. The format is recognised
// from the content. A bare projection matrix keeps the scale and sign that its file gives it,
// unless other files hold the matrices' lenses, with which they are then joined.
[[nodiscard]] CameraFile read_cameras(std::span<const std::filesystem::path> paths);

// Whether a file's first lines, or a folder's COLMAP model, are in one of those formats.
[[nodiscard]] bool looks_like_cameras(const std::filesystem::path& path);

}  // namespace recto
