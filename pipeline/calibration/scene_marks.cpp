#include "pipeline/calibration/scene_marks.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "host/base/text.hpp"
#include "host/base/units.hpp"
#include "host/io/control/control.hpp"
#include "host/io/control/pose2sim_points.hpp"
#include "host/io/image/photo_reader.hpp"
#include "host/io/video/video.hpp"
#include "pipeline/takes/take_cameras.hpp"
#include "pipeline/takes/take_sources.hpp"

namespace recto::calibration {
namespace {

constexpr std::size_t most_scene_points = 1000;

void add_scene_points(const PointFile& file, const std::filesystem::path& path,
                      const std::string& units, DotSource& scene) {
  const auto from = metres_per_unit(file.units.value_or(units)), to = metres_per_unit(units);
  for (const SurveyPoint& point : file.points) {
    const Eigen::Vector3d position =
        (from && to ? *from / *to : 1) * Eigen::Vector3d(point.position.data());
    const auto known = std::ranges::find(scene.labels, point.id);
    if (known == scene.labels.end()) {
      scene.labels.push_back(point.id), scene.target.markers.push_back(position);
    } else if (scene.target.markers[known - scene.labels.begin()] != position) {
      throw Error({path, point.line}, fmt::format("point \"{}\" is also somewhere else", point.id),
                  "Give each point one place.");
    }
    if (scene.labels.size() <= most_scene_points) continue;
    throw Error({path, point.line}, fmt::format("a scene has over {} points", most_scene_points),
                "Keep those that were clicked.");
  }
}

// "cam01_ext" for "extrinsics/cam01_ext.png", but "cam1.left" stays.
std::string bare_photo_name(const std::filesystem::path& photo) {
  return is_video_file(photo) || is_photo_file(photo) ? photo.stem() : photo.filename();
}

}  // namespace

std::vector<SceneMark> read_scene(const CalibrationTables& tables, const std::string& units,
                                  DotSource& scene, Plan& plan) {
  const auto take_up = [&](const std::filesystem::path& path, std::vector<std::string>& warnings) {
    plan.inputs.push_back(path);
    std::ranges::move(warnings, std::back_inserter(plan.warnings));
  };
  for (const std::filesystem::path& path : matching_paths(tables.scene_points)) {
    PointFile file = read_points(path);
    add_scene_points(file, path, units, scene);
    take_up(path, file.warnings);
  }
  std::vector<SceneMark> marks;
  std::set<std::string> unknown;
  for (const std::filesystem::path& path : matching_paths(tables.scene_marks)) {
    MarkFile file;
    if (std::optional<ClickedScene> clicked = read_pose2sim_points(path)) {
      add_scene_points(clicked->points, path, units, scene);
      file = std::move(clicked->marks);
    } else {
      file = read_marks(path);
    }
    const double first =
        scene.first_pixel.value_or(0) + (file.origin == PixelOrigin::corner ? 0.5 : 0);
    for (const Mark& mark : file.marks) {
      const auto point = std::ranges::find(scene.labels, mark.id);
      if (point == scene.labels.end()) {
        unknown.insert(mark.id);
        continue;
      }
      marks.push_back({bare_photo_name(mark.photo),
                       int(point - scene.labels.begin()),
                       mark.x_px - first,
                       mark.y_px - first,
                       {path, mark.line}});
    }
    take_up(path, file.warnings);
  }
  if (scene.labels.empty() || (marks.empty() && scene.tables.empty())) {
    throw Error(
        tables.place.location("scene"), "no clicked point of the scene has coordinates",
        "Add points = \"scene.csv\" to [calibration.scene], with the columns id, X, Y and Z.");
  }
  if (!unknown.empty()) {
    plan.warnings.push_back(
        fmt::format("these points of the scene have no coordinates, and are not used: {}.",
                    list_in_words(std::vector(unknown.begin(), unknown.end()))));
  }
  return marks;
}

Recording clicked_recording(std::span<const SceneMark> marks, const DotSource& scene,
                            std::span<const Camera> cameras) {
  const std::vector<std::string> names = names_of(cameras);
  Recording recording{scene.target, {Frame()}};
  for (const SceneMark& mark : marks) {
    Dot dot{named_camera({mark.photo, mark.where}, names), mark.point, {mark.x_px, mark.y_px}};
    if (scene.y_from_bottom == true) dot.px.y() = cameras[dot.camera].height_px - 1 - dot.px.y();
    recording.frames[0].add(dot);
  }
  return recording;
}

}  // namespace recto::calibration
