#include <algorithm>
#include <map>
#include <set>

#include "cli/init/job_text.hpp"
#include "host/base/text.hpp"
#include "host/io/cameras/camera_file.hpp"
#include "host/io/motion/camera_names.hpp"
#include "pipeline/takes/take_cameras.hpp"
#include "pipeline/takes/take_sources.hpp"

namespace recto {
namespace {

namespace fs = std::filesystem;

using TakeList = std::vector<std::vector<fs::path>>;

// Where the files name a camera more than once, the rest of their names tells their takes apart.
void add_takes_of(std::vector<ObservationSource> sources, std::span<const std::string> cameras,
                  TakeList& takes) {
  drop_copies(sources);
  const std::vector<NamedCamera> named = cameras_in_names(labels_of(sources), cameras);
  std::set<std::optional<int>> distinct;
  for (const NamedCamera& file : named) distinct.insert(file.camera);
  const bool has_several = distinct.size() < named.size() && !distinct.contains(std::nullopt);
  std::map<std::string, std::vector<fs::path>> recordings;
  for (std::size_t index = 0; index < sources.size(); ++index) {
    recordings[has_several ? named[index].recording : ""].push_back(sources[index].path);
  }
  for (const auto& recording : recordings) takes.push_back(recording.second);
}

// Files that hold one camera each make takes with the others of their folder.
TakeList takes_in(const FolderContents& contents, std::span<const std::string> cameras) {
  TakeList takes;
  std::map<fs::path, std::vector<ObservationSource>> per_camera;
  for (const fs::path& name : contents.observations) {
    const std::vector<ObservationSource> sources = find_sources(contents.folder / name);
    if (sources.size() == 1 && holds_one_camera(sources[0], {})) {
      per_camera[name.parent_path()].push_back({name});
    } else {
      takes.push_back({name});
    }
  }
  for (const auto& folder : per_camera) add_takes_of(folder.second, cameras, takes);
  return takes;
}

// Several takes in one folder are told apart by what the names of their files start with.
std::string name_of_take(const std::vector<fs::path>& files, bool is_alone) {
  if (files.size() == 1) return files[0].stem();
  const std::string first = files.front().stem(), last = files.back().stem();
  const std::string shared(first.begin(), std::ranges::mismatch(first, last).in1);
  const std::size_t length = shared.find_last_of("_- ");
  if (!is_alone && length != shared.npos) return shared.substr(0, length);
  return files[0].parent_path().filename();
}

}  // namespace

void write_take_tables(const FolderContents& contents, JobText& job) {
  job.tables += "\n[cameras]\n";
  job.choose("file", contents.cameras, "the calibration");
  const fs::path calibration = contents.folder / contents.cameras[0];
  const CameraFile rig = read_cameras({&calibration, 1});
  if (!rig.units) {
    job.line("# units", "\"mm\"", "of the calibration, which states none; default: the job's");
    job.to_confirm.emplace_back("`units`: the calibration is taken to be in metres");
  }

  std::set<std::string> taken{"report", "cameras"};
  const TakeList takes = takes_in(contents, names_of(rig.cameras));
  for (const std::vector<fs::path>& files : takes) {
    const auto folder_of = [](const auto& take) { return take[0].parent_path(); };
    std::string name =
        name_of_take(files, std::ranges::count(takes, folder_of(files), folder_of) == 1);
    if (name.empty()) name = "take";
    while (!taken.insert(folded(name)).second) name += "-2";
    job.tables += "\n[[take]]\n";
    job.line("name", toml_text(name));
    job.line("observations", toml_list(files));
    job.line("method", "\"robust\"", R"(or "refined", "dlt")");
    job.line("# rate", "60", "frames a second, which TRC and C3D need");
    job.line("# formats", R"(["csv", "trc", "c3d"])");
  }
}

}  // namespace recto
