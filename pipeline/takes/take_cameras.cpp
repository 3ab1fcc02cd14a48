#include "pipeline/takes/take_cameras.hpp"

#include <fmt/core.h>

#include <set>

#include "host/base/text.hpp"
#include "host/base/units.hpp"
#include "host/io/cameras/camera_file.hpp"
#include "host/io/motion/camera_names.hpp"
#include "host/markers/rig.hpp"
#include "pipeline/takes/take_sources.hpp"

namespace recto {
namespace {

void require_a_rig(const TablePlace& table, std::span<const Camera> cameras) {
  if (cameras.size() < 2 || cameras.size() > most_rig_cameras) {
    throw Error(table.location("file"),
                fmt::format("the calibration has {} camera{}", cameras.size(),
                            cameras.size() == 1 ? "" : "s"),
                fmt::format("Triangulation needs 2 to {}. `file` may be a list or a glob.",
                            most_rig_cameras));
  }
  for (const Camera& camera : cameras) {
    if (camera.has_pose) continue;
    throw Error(table.location("file"),
                fmt::format("camera \"{}\" has a lens but no pose", camera.name),
                "Name a calibration with each camera's rotation and translation.");
  }
}

// A calibration may fail for one camera and hold for the others.
void leave_out_unposed(CameraFile& file) {
  if (std::ranges::count(file.cameras, true, &Camera::has_pose) < 2) {
    if (!file.refusals.empty()) throw Error(file.refusals.begin()->second);
    return;
  }
  std::erase_if(file.cameras, [&](const Camera& camera) {
    if (camera.has_pose) return false;
    file.warnings.push_back(
        fmt::format("camera \"{}\" has no usable pose, and is left out.", camera.name));
    return true;
  });
}

void convert_poses(const TablePlace& table, const std::string& from, const std::string& to,
                   std::span<Camera> cameras) {
  if (from == to) return;
  const std::optional<double> from_metres = metres_per_unit(from), to_metres = metres_per_unit(to);
  if (!from_metres || !to_metres) {
    throw Error(table.location("units"),
                fmt::format(R"(the cameras' "{}" cannot be converted to "{}")", from, to),
                "Give the job and [cameras] the same `units`.");
  }
  for (Camera& camera : cameras) camera.camera_from_world.col(3) *= *from_metres / *to_metres;
}

// Millimetres taken for metres, or the reverse, fit the pixels perfectly.
std::optional<std::string> doubt_units(std::span<const Camera> cameras, const std::string& units) {
  constexpr double narrowest_metres = 0.02, widest_metres = 100;
  const double width = rig_width(cameras);
  const double metres = width * metres_per_unit(units).value_or(0);
  if (metres == 0 || (metres > narrowest_metres && metres < widest_metres)) return std::nullopt;
  return fmt::format(
      "the cameras are up to {:.4g} {} apart, so the calibration's units may be wrong. State them "
      "in [cameras], such as units = \"{}\".",
      width, units, metres < widest_metres ? "m" : "mm");
}

}  // namespace

std::vector<std::string> names_of(std::span<const Camera> cameras) {
  std::vector<std::string> names;
  for (const Camera& camera : cameras) names.push_back(camera.name);
  return names;
}

void rename_cameras(const StatedNames& names, std::span<Camera> cameras) {
  if (names.empty()) return;
  std::set<std::string> distinct;
  for (const StatedName& name : names) distinct.insert(name.text);
  if (names.size() != cameras.size() || distinct.size() != cameras.size()) {
    throw Error(names[0].where, fmt::format("`names` must hold {} different names", cameras.size()),
                fmt::format("They replace {}, in that order.", list_in_words(names_of(cameras))));
  }
  for (std::size_t index = 0; index < names.size(); ++index)
    cameras[index].name = names[index].text;
}

int named_camera(const StatedName& name, std::span<const std::string> cameras) {
  if (const std::optional<int> camera = find_camera(name.text, cameras)) return *camera;
  throw Error(name.where, fmt::format("there is no camera \"{}\"", name.text),
              fmt::format("The cameras are {}.", list_in_words(cameras)));
}

TakeCameras read_take_cameras(const CamerasSettings& settings, const std::string& units,
                              Plan& plan) {
  const std::optional<std::string>& stated = settings.units;
  const std::vector<std::filesystem::path> paths = matching_paths(settings.files);
  plan.inputs.insert(plan.inputs.end(), paths.begin(), paths.end());
  CameraFile file = read_cameras(paths);
  const std::optional<CoefficientPixels> pixels =
      complete_coefficients(settings, paths, file, plan);
  std::ranges::copy(file.notes(), std::back_inserter(plan.notes));
  for (const auto& [name, refusal] : file.refusals) file.warnings.emplace_back(refusal.what());
  rename_cameras(settings.names, file.cameras);
  std::vector<std::string> recorded = names_of(file.cameras);
  for (const StatedName& name : settings.excluded) {
    const std::string& excluded = recorded[named_camera(name, recorded)];
    std::erase_if(file.cameras, [&](const Camera& camera) { return camera.name == excluded; });
  }
  leave_out_unposed(file);
  require_a_rig(settings.place, file.cameras);
  if (file.units && stated && file.units != stated) {
    plan.notes.push_back(
        fmt::format("the calibration states its units, \"{}\", so those in [cameras] are not used.",
                    *file.units));
  }
  convert_poses(settings.place, file.units.value_or(stated.value_or(units)), units, file.cameras);
  if (const auto doubt = doubt_units(file.cameras, units); doubt && !file.units) {
    file.warnings.push_back(*doubt);
  }
  return {.cameras = std::move(file.cameras),
          .warnings = std::move(file.warnings),
          .recorded_cameras = std::move(recorded),
          .coefficients = pixels};
}

}  // namespace recto
