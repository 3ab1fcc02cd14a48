#include "host/io/cameras/camera_file.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cstring>
#include <set>
#include <system_error>
#include <utility>

#include "host/base/clutter.hpp"
#include "host/base/error.hpp"
#include "host/base/text.hpp"
#include "host/base/units.hpp"
#include "host/io/cameras/dlt_lenses.hpp"
#include "host/io/cameras/formats.hpp"
#include "host/io/table/heading.hpp"
#include "host/io/table/text_file.hpp"

namespace recto {
namespace {

namespace fs = std::filesystem;

constexpr const char* known_formats =
    "Give Anipose, Pose2Sim or Caliscope TOML, cameras.json, DLT coefficients, 3 x 4 matrices, "
    "easyWand's camera profile, OpenCV YAML or XML, a Qualisys .qca.txt, Metashape XML or the "
    "folder of a COLMAP model.";

const CameraFormat* format_of(std::string_view head) {
  for (const CameraFormat* format :
       {&opencv_cameras, &qualisys_cameras, &metashape_cameras, &metashape_lens, &json_cameras,
        &toml_cameras, &profile_cameras, &matrix_cameras}) {
    if (format->recognises(head)) return format;
  }
  return nullptr;
}

bool is_folder(const fs::path& path) {
  std::error_code unreadable;
  return fs::is_directory(path, unreadable);
}

// A COLMAP model may also be named by one of its files, or by the folder above if it is alone
// there.
std::optional<fs::path> colmap_folder(const fs::path& path) {
  const bool is_part = (path.stem() == "cameras" || path.stem() == "images") &&
                       (path.extension() == ".txt" || path.extension() == ".bin");
  fs::path folder = is_part ? path.parent_path() : path;
  if (!is_colmap_model(folder) && !is_colmap_model(path / "1")) folder = path / "0";
  return is_colmap_model(folder) ? std::optional(folder) : std::nullopt;
}

CameraFile read_one(const fs::path& path) {
  if (const std::optional<fs::path> folder = colmap_folder(path)) return read_colmap_model(*folder);
  const std::string text = read_text(path);
  const CameraFormat* format = format_of(text);
  // A damaged table of numbers is best explained by its own reader.
  const bool has_numbers_only = text.find_first_of("<{=:") == text.npos;
  if (!format && has_numbers_only) format = &matrix_cameras;
  if (!format) throw Error({path}, "this is no known kind of camera file", known_formats);
  CameraFile found = format->read(text, path);
  if (found.cameras.size() == 1 && found.cameras[0].name.empty()) {
    found.cameras[0].name = camera_name_from(path);
  }
  return found;
}

// The camera files of a folder, with cam2 before cam10.
std::vector<fs::path> files_in(const fs::path& folder, std::vector<std::string>& warnings) {
  std::vector<fs::path> files, others;
  std::error_code failure;
  for (fs::directory_iterator entry(folder, failure), end; entry != end; entry.increment(failure)) {
    if (is_clutter(entry->path()) || is_folder(*entry)) continue;
    (looks_like_cameras(*entry) ? files : others).push_back(*entry);
  }
  if (failure) throw_file_error(folder, "read", failure.value());
  if (files.empty()) throw Error({folder}, "this folder holds no camera file", known_formats);
  std::sort(files.begin(), files.end(), [](const fs::path& a, const fs::path& b) {
    return strverscmp(a.c_str(), b.c_str()) < 0;
  });
  std::sort(others.begin(), others.end());
  for (const fs::path& other : others) {
    if (other.extension() != files[0].extension()) continue;
    warnings.push_back(fmt::format("{} is not a camera file, and is left out.", other.string()));
  }
  return files;
}

class Rig {
 public:
  void add(CameraFile part, const fs::path& path) {
    if (part.cameras.empty()) throw Error({path}, "it holds no calibrated camera", known_formats);
    if (!all_.cameras.empty() && all_.units != part.units) {
      throw Error({path}, "this file and those before it may be in different units",
                  "Give all the cameras in one format.");
    }
    all_.units = part.units, all_.is_unscaled |= part.is_unscaled;
    all_.counts_like_tracks |= part.counts_like_tracks;
    all_.warnings.insert(all_.warnings.end(), part.warnings.begin(), part.warnings.end());
    all_.refusals.merge(part.refusals);
    all_.lens_fit_px = std::max(all_.lens_fit_px, part.lens_fit_px);
    all_.lens_fit_reach = std::min(all_.lens_fit_reach, part.lens_fit_reach);
    for (Camera& camera : part.cameras) {
      if (camera.name.empty()) camera.name = fmt::format("cam{}", all_.cameras.size() + 1);
      if (!names_.insert(camera.name).second) {
        throw Error({path}, fmt::format("two cameras are called \"{}\"", camera.name),
                    "Give each camera a name of its own, and list each calibration once.");
      }
      all_.cameras.push_back(std::move(camera));
    }
  }

  CameraFile& all() { return all_; }

 private:
  CameraFile all_;
  std::set<std::string> names_;
};

// DLT coefficients and their lenses come in separate files, which describe the same cameras.
void add_files(std::span<const fs::path> files, Rig& rig) {
  std::vector<CameraFile> parts;
  std::size_t matrices = 0, lenses = 0, all = 0;
  bool has_profile = false;
  for (const fs::path& file : files) {
    const CameraFile& part = parts.emplace_back(read_one(file));
    matrices += std::ranges::count_if(part.cameras, is_bare_matrix);
    lenses += std::ranges::count_if(part.cameras, is_lens_alone);
    all += part.cameras.size();
    has_profile |= part.counts_like_tracks && std::ranges::any_of(part.cameras, is_lens_alone);
  }
  const bool joins =
      matrices > 0 && matrices + lenses == all && (has_profile || lenses == matrices);
  Rig of_lenses;
  fs::path lens_file;
  for (std::size_t i = 0; i < files.size(); ++i) {
    const bool is_joined = joins && std::ranges::any_of(parts[i].cameras, is_lens_alone);
    if (is_joined) lens_file = files[i];
    (is_joined ? of_lenses : rig).add(std::move(parts[i]), files[i]);
  }
  if (joins) join_lenses(of_lenses.all(), {lens_file}, rig.all());
}

}  // namespace

// MultiCamSelfCal's camera1.Pmat.cal is camera1.
std::string camera_name_from(const fs::path& file) {
  const fs::path stem = file.stem();
  return composed((stem.extension() == ".Pmat" ? stem.stem() : stem).string());
}

std::optional<std::string> stated_camera_units(std::string_view text, const Location& where) {
  if (text.empty() || text == "units") return std::nullopt;
  std::optional<std::string> units = unit_named(text);
  if (units && metres_per_unit(*units)) return units;
  throw Error(where, fmt::format("the cameras' units, \"{}\", are no known length", text),
              "Write m, cm, mm, um, km, in, ft or us-ft.");
}

std::vector<std::string> CameraFile::notes() const {
  if (!lens_fit_px) return {};
  const std::string extent =
      lens_fit_reach == 1
          ? "over the whole frame"
          : fmt::format("for {:.0f}% of the way to the corners, and leave out the rest",
                        100 * lens_fit_reach);
  return {
      fmt::format("the camera file has a lens model that recto lacks. The lenses fitted in its "
                  "place are within {:.2f} px of it {}.",
                  std::max(*lens_fit_px, 0.01), extent)};
}

CameraFile read_cameras(std::span<const fs::path> paths) {
  Rig rig;
  std::vector<fs::path> files;
  for (const fs::path& path : paths) {
    const bool holds_files = is_folder(path) && !colmap_folder(path);
    const auto found = holds_files ? files_in(path, rig.all().warnings) : std::vector{path};
    files.insert(files.end(), found.begin(), found.end());
  }
  if (files.empty()) throw Error("no camera file is named", known_formats);
  if (files.size() == 2 && is_opencv_extrinsics(files[0])) std::swap(files[0], files[1]);
  if (files.size() == 2 && is_opencv_extrinsics(files[1])) {
    rig.add(read_opencv_pair(files[0], files[1]), files[0]);
  } else {
    add_files(files, rig);
  }
  return std::move(rig.all());
}

bool looks_like_cameras(const fs::path& path) {
  if (is_folder(path)) return is_colmap_model(path);
  try {
    return format_of(without_byte_order_mark(read_head(path))) != nullptr;
  } catch (const Error&) {
    return false;
  }
}

}  // namespace recto
