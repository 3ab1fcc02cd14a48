#include <fmt/core.h>

#include <algorithm>

#include "cli/init/motion_tables.hpp"
#include "host/io/cameras/dlt_lenses.hpp"
#include "host/markers/rig.hpp"

namespace recto {
namespace {

namespace fs = std::filesystem;

// Files of one camera each make a rig with their like in the same folder.
void add_to_rigs(const fs::path& name, CameraFile content, std::vector<FoundCameras>& rigs) {
  const auto is_like = [&](const FoundCameras& rig) {
    return content.cameras.size() == 1 && rig.files.size() == rig.content.cameras.size() &&
           rig.files[0].parent_path() == name.parent_path() &&
           rig.files[0].extension() == name.extension();
  };
  const auto rig = std::ranges::find_if(rigs, is_like);
  if (rig == rigs.end()) return rigs.push_back({{name}, std::move(content)});
  rig->files.push_back(name);
  rig->content.cameras.push_back(content.cameras[0]);
}

void write_lenses_of_coefficients(const FolderContents& contents, const FoundCameras& rig,
                                  JobText& job) {
  const fs::path file = contents.folder / rig.files[0];
  if (const std::optional<fs::path> profile = profile_beside(file, rig.content.cameras)) {
    job.line("intrinsics", toml_text(rig.files[0].parent_path() / profile->filename()),
             "the camera profile that the coefficients were made with");
    job.to_confirm.emplace_back("`intrinsics`: the tracks are taken to be as recorded, distorted");
  } else if (const auto sign = sign_of_undistortion(file, rig.content.cameras)) {
    job.line("# intrinsics", "\"profile.txt\"", "the camera profile that they were made with");
    job.to_confirm.push_back("`intrinsics`: the coefficients may need their profile, since " +
                             *sign);
  }
}

}  // namespace

FoundCalibrations find_calibrations(const FolderContents& contents) {
  FoundCalibrations found;
  for (const fs::path& name : contents.cameras) {
    try {
      const fs::path file = contents.folder / name;
      CameraFile content = read_cameras({&file, 1});
      if (std::ranges::any_of(content.cameras, &Camera::has_pose)) {
        add_to_rigs(name, std::move(content), found.posed);
      } else if (std::ranges::all_of(content.cameras, &Camera::has_lens)) {
        add_to_rigs(name, std::move(content), found.lenses);
      }
    } catch (const Error& error) {
      if (!found.failure) found.failure = error;
    }
  }
  // Coefficients know no distortion, so a full calibration is the better one.
  std::ranges::stable_sort(found.posed, {}, [](const FoundCameras& rig) {
    return std::pair(rig.content.cameras.size() < 2, rig.content.counts_like_tracks);
  });
  return found;
}

void write_cameras_table(const FolderContents& contents, const FoundCalibrations& found,
                         JobText& job) {
  constexpr std::size_t most_offered = 5;
  constexpr double widest_rig_metres = 100;
  const FoundCameras& rig = found.posed[0];
  job.tables += "\n[cameras]\n";
  job.line("file", toml_list(rig.files), "the calibration");
  for (std::size_t i = 1; i < std::min(found.posed.size(), most_offered); ++i) {
    job.line("# file", toml_list(found.posed[i].files));
  }
  if (found.posed.size() > 1) job.to_confirm.emplace_back("`file`: several files could be meant");
  if (rig.content.counts_like_tracks) write_lenses_of_coefficients(contents, rig, job);
  if (rig.content.units) return;
  const bool is_in_mm = job.units == "m" && rig_width(rig.content.cameras) > widest_rig_metres;
  job.line(is_in_mm ? "units" : "# units", "\"mm\"",
           "of the calibration, which states none; default: the job's");
  job.to_confirm.push_back(fmt::format("`units`: the calibration is taken to be in {}",
                                       is_in_mm ? "millimetres" : "metres"));
}

}  // namespace recto
