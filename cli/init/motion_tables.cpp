#include "cli/init/motion_tables.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "host/base/file.hpp"
#include "host/base/text.hpp"
#include "host/io/motion/camera_names.hpp"

#include "pipeline/takes/take_cameras.hpp"

namespace recto {
namespace {

namespace fs = std::filesystem;

// Of the first person in a folder of OpenPose files; 0 for other tracks.
std::size_t keypoints_in(const ObservationSource& source) {
  constexpr std::size_t most_files = 200;
  const std::size_t step = source.files.size() / most_files + 1;
  for (std::size_t index = 0; index < source.files.size(); index += step) {
    const std::string text = read_file(source.files[index]);
    for (auto at = text.find("\"pose_keypoints_2d\""); at != text.npos;
         at = text.find("\"pose_keypoints_2d\"", at + 1)) {
      const std::string_view list = std::string_view(text).substr(at, text.find(']', at) - at);
      if (const auto commas = std::ranges::count(list, ','); commas > 0) return (commas + 1) / 3;
    }
  }
  return 0;
}

// Two skeletons have 25 points, so there only Pose2Sim's settings can tell.
void write_skeleton(std::size_t keypoints, const std::string& pose_model, JobText& job) {
  if (keypoints == 25 && pose_model != "body_25" && pose_model != "body_25b") {
    return job.line("# skeleton", "\"BODY_25\"", "or \"BODY_25B\": it names the keypoints");
  }
  const char* name = keypoints == 25   ? (pose_model == "body_25" ? "BODY_25" : "BODY_25B")
                     : keypoints == 26 ? "HALPE_26"
                     : keypoints == 17 || keypoints == 18 ? "COCO"
                     : keypoints == 133                   ? "COCO_133"
                                                          : nullptr;
  if (name != nullptr) job.line("skeleton", toml_text(name), "it names the keypoints");
}

bool lacks_labels(const fs::path& tracks) {
  std::error_code ignored;
  return !fs::is_directory(tracks, ignored) && !looks_like_observations(tracks);
}

class TakeWriter {
 public:
  TakeWriter(const FolderContents& contents, const OtherSettings& settings, JobText& job)
      : folder_(contents.folder),
        settings_(settings),
        job_(job),
        trials_(find_trials(contents, job)) {}

  void add_tracks(const FoundRecording& tracks) {
    const fs::path first = folder_ / tracks.files[0];
    start(tracks.name);
    job_.line("observations", toml_list(tracks.files));
    write_skeleton(keypoints_in(find_sources(first)[0]), settings_.pose_model, job_);
    if (lacks_labels(first)) write_label_from(tracks.files[0]);
    job_.line("method", "\"robust\"", R"(or "refined", "dlt")");
    write_rate_and_formats(settings_.rate_hz);
  }

  void add_videos(const FoundRecording& videos) {
    start(videos.name);
    job_.line("images", toml_files(videos, folder_), "searched for bright markers");
    write_label_from(videos.files[0]);
    job_.line("# formats", R"(["csv", "trc", "c3d"])");
  }

  // Beside cameras, labelled trials are another program's results.
  void add_trials(bool has_cameras) {
    const bool has_unlabelled = !std::ranges::all_of(trials_, &FoundTrial::is_labelled);
    for (const FoundTrial& trial : trials_) {
      if (trial.is_labelled && (has_unlabelled || has_cameras)) continue;
      if (job_.tables.empty()) choose_units(trial);
      start(trial.file.stem());
      job_.line("tracks", toml_text(trial.file));
      if (!trial.is_labelled) write_label_from(trial.file);
      if (trial.has_rate) {
        job_.line("formats", R"(["csv", "trc", "c3d"])");
      } else {
        write_rate_and_formats(std::nullopt);
      }
    }
  }

 private:
  void start(std::string name) {
    if (name.empty()) name = "take";
    while (!taken_.insert(folded(name)).second) name += "-2";
    job_.tables += "\n[[take]]\n";
    job_.line("name", toml_text(name));
  }

  void write_rate_and_formats(std::optional<double> rate_hz) {
    const std::string mark = rate_hz ? "" : "# ";
    job_.line(mark + "rate", fmt::format("{}", rate_hz.value_or(60)),
              "frames a second, which TRC and C3D need");
    job_.line(mark + "formats", R"(["csv", "trc", "c3d"])");
  }

  void write_label_from(const fs::path& take) {
    const std::vector<fs::path> models = models_for(take, trials_);
    if (models.empty()) return job_.line("# label_from", "\"rom.c3d\"", "a labelled trial");
    job_.choose("label_from", models, "a labelled trial of the same marker set");
  }

  // A trial that states no unit is in the job's.
  void choose_units(const FoundTrial& trial) {
    constexpr double widest_metres = 100;
    if (trial.units.empty()) {
      job_.units = trial.extent > widest_metres ? "mm" : "m";
      job_.to_confirm.push_back(fmt::format("`units`: {} states none, and is taken to be in {}",
                                            trial.file.string(), job_.units));
    } else if (trial.units == "mm" || trial.units == "cm") {
      job_.units = trial.units;
    }
  }

  fs::path folder_;
  const OtherSettings& settings_;
  JobText& job_;
  std::vector<FoundTrial> trials_;
  std::set<std::string> taken_{"report", "cameras"};
};

// A survey's folder may hold some videos too, which are not those of its cameras.
bool is_of_a_rig(const FoundRecording& videos, std::span<const std::string> cameras) {
  if (videos.files.size() < 2) return false;
  if (cameras.empty() || videos.files.size() == cameras.size()) return true;
  std::vector<std::string> names;
  for (const fs::path& file : videos.files) names.push_back(fs::path(file).replace_extension());
  return std::ranges::all_of(cameras_in_names(names, cameras),
                             [](const NamedCamera& named) { return named.camera.has_value(); });
}

// A job has one set of cameras, so a session that has a calibration of its own needs its own job.
void leave_out_other_sessions(std::span<const FoundCameras> rigs,
                              std::vector<FoundRecording>& recordings, JobText& job) {
  const auto is_nearest = [&](const FoundRecording& recording) {
    return std::ranges::all_of(rigs, [&](const FoundCameras& rig) {
      return nearness(rig.files[0], recording.files[0]) <=
             nearness(rigs[0].files[0], recording.files[0]);
    });
  };
  const std::size_t count = std::erase_if(recordings, std::not_fn(is_nearest));
  if (count == 0) return;
  job.to_confirm.push_back(fmt::format(
      "the takes: another calibration lies nearer to {}, left out here; run recto init in each "
      "session's folder",
      counted(count, "recording")));
}

}  // namespace

void write_motion_tables(const FolderContents& contents, JobText& job) {
  if (contents.observations.empty() && contents.videos.empty() && contents.trials.empty() &&
      contents.bare_tracks.empty() && contents.descriptions.empty()) {
    return write_lens_calibration(contents, {}, {}, job);
  }
  const FoundCalibrations found = find_calibrations(contents);
  const OtherSettings settings = read_other_settings(contents);
  const std::vector<std::string> cameras =
      found.posed.empty() ? std::vector<std::string>() : names_of(found.posed[0].content.cameras);
  const std::vector<FoundRecording> all_tracks = recordings_of_tracks(contents, cameras);
  std::vector<FoundRecording> tracks = all_tracks, videos = recordings_of_videos(contents, cameras);
  std::erase_if(videos, [&](const FoundRecording& one) { return !is_of_a_rig(one, cameras); });
  if (!contents.bare_tracks.empty() || std::ranges::any_of(tracks, is_of_a_wand)) {
    std::erase_if(tracks, is_of_a_background);
    std::erase_if(tracks, is_of_axes);
  }
  // Beside a board's description, a single recording is of that board.
  const bool has_filmed_takes =
      !std::ranges::all_of(videos, is_of_a_board) && !(settings.board && videos.size() == 1);

  bool has_cameras = !found.posed.empty() && (!tracks.empty() || has_filmed_takes);
  if (has_cameras) {
    write_cameras_table(contents, found, job);
    std::erase_if(videos, is_of_a_board);
    if (!tracks.empty()) videos.clear();
    leave_out_other_sessions(found.posed, tracks, job);
    leave_out_other_sessions(found.posed, videos, job);
  } else if (write_board_calibration(contents, settings, videos, found.lenses, job)) {
    has_cameras = true;
  } else if (write_wand_calibration(contents, all_tracks, found.lenses, job)) {
    has_cameras = true;
    std::erase_if(tracks, is_of_a_wand);
    std::erase_if(videos, is_of_a_wand);
  } else if (found.failure && !tracks.empty()) {
    throw Error(*found.failure);
  } else {
    write_lens_calibration(contents, settings, videos, job);
  }
  std::erase_if(videos, is_of_a_board);

  TakeWriter takes(contents, settings, job);
  if (has_cameras) {
    for (const FoundRecording& recording : tracks) takes.add_tracks(recording);
    // Tracks were made from the videos beside them.
    if (!tracks.empty()) videos.clear();
    for (const FoundRecording& recording : videos) takes.add_videos(recording);
    if (!videos.empty()) {
      job.to_confirm.emplace_back(
          "`images`: videos are searched for bright markers; people and animals without them need "
          "the keypoints of a pose estimator");
    }
  }
  takes.add_trials(has_cameras);
}

}  // namespace recto
