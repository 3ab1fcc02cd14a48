// The formats behind read_cameras(). Each reader takes the text of its file. It leaves a camera's
// name empty where the file gives none.
#pragma once

#include <filesystem>
#include <string>
#include <string_view>

#include "host/io/cameras/camera_file.hpp"

namespace recto {

struct CameraFormat {
  bool (*recognises)(std::string_view head);
  CameraFile (*read)(const std::string& text, const std::filesystem::path& file);
};

extern const CameraFormat json_cameras;
extern const CameraFormat matrix_cameras;
extern const CameraFormat metashape_cameras;
extern const CameraFormat metashape_lens;
extern const CameraFormat opencv_cameras;
extern const CameraFormat profile_cameras;
extern const CameraFormat qualisys_cameras;
extern const CameraFormat toml_cameras;

// The unit that a file spells as `text`, such as "Millimeters". Nothing if it is empty or "units",
// and an Error if it is no length.
[[nodiscard]] std::optional<std::string> stated_camera_units(std::string_view text,
                                                             const Location& where);

// What a file's only camera is called if it has no name.
[[nodiscard]] std::string camera_name_from(const std::filesystem::path& file);

// OpenCV's stereo calibration and EasyMocap put R and T in a second file, which has no camera
// matrix.
[[nodiscard]] bool is_opencv_extrinsics(const std::filesystem::path& file);
[[nodiscard]] CameraFile read_opencv_pair(const std::filesystem::path& intrinsics,
                                          const std::filesystem::path& extrinsics);

[[nodiscard]] bool is_colmap_model(const std::filesystem::path& folder);
[[nodiscard]] CameraFile read_colmap_model(const std::filesystem::path& folder);

}  // namespace recto
