// The parts of a motion capture job that `recto init` writes.
#pragma once

#include "cli/init/job_text.hpp"
#include "cli/init/other_settings.hpp"
#include "cli/init/recordings.hpp"
#include "host/io/cameras/camera_file.hpp"

namespace recto {

struct FoundCameras {
  std::vector<std::filesystem::path> files;  // One, or one for each camera.
  CameraFile content;
};

// The likeliest first.
struct FoundCalibrations {
  std::vector<FoundCameras> posed, lenses;
  std::optional<Error> failure;  // Of a file that only looked like cameras.
};

[[nodiscard]] FoundCalibrations find_calibrations(const FolderContents& contents);
void write_cameras_table(const FolderContents& contents, const FoundCalibrations& found,
                         JobText& job);

// Whether it is of what a calibration is made from, and so no take.
[[nodiscard]] bool is_of_a_wand(const FoundRecording& tracks);
[[nodiscard]] bool is_of_a_background(const FoundRecording& tracks);
[[nodiscard]] bool is_of_axes(const FoundRecording& tracks);
[[nodiscard]] bool is_of_a_board(const FoundRecording& videos);

// These return false, and write nothing, if the folder holds no such recording.
bool write_wand_calibration(const FolderContents& contents, std::vector<FoundRecording> tracks,
                            std::span<const FoundCameras> lenses, JobText& job);
// If the only videos prove to be of the board, whatever they are called, it removes them.
bool write_board_calibration(const FolderContents& contents, const OtherSettings& settings,
                             std::vector<FoundRecording>& videos,
                             std::span<const FoundCameras> lenses, JobText& job);
// For a folder that has each camera's own video of a board, and nothing that gives poses.
void write_lens_calibration(const FolderContents& contents, const OtherSettings& settings,
                            const std::vector<FoundRecording>& videos, JobText& job);

struct FoundTrial {
  std::filesystem::path file;
  bool is_labelled = false, has_rate = false;
  std::string units;
  double extent = 0;  // Of its points.
};

[[nodiscard]] std::vector<FoundTrial> find_trials(const FolderContents& contents, JobText& job);

// The labelled trials, the likeliest to be the model of a take first.
[[nodiscard]] std::vector<std::filesystem::path> models_for(const std::filesystem::path& take,
                                                            std::span<const FoundTrial> trials);

}  // namespace recto
