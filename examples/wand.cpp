// A studio that starts with nothing but identical dots: a wand, a frame on the floor, and a figure
// that walks with a racket.
#include <fmt/core.h>

#include "examples/examples.hpp"
#include "examples/markers/synthetic_crowd.hpp"
#include "examples/markers/synthetic_recording.hpp"
#include "examples/walker.hpp"
#include "host/base/file.hpp"
#include "host/io/cameras/camera_writer.hpp"

namespace recto {
namespace {

std::string dots_table(std::span<const Camera> cameras, const MarkerPaths& paths) {
  std::string text = "frame,camera,x,y\n";
  for (const DotFrame& frame :
       observe_dots(cameras, paths, {.noise_px = 0.15, .missing_share = 0.1}, 1)) {
    for (const Sighting& dot : frame.dots) {
      text += fmt::format("{},{},{:.2f},{:.2f}\n", frame.number, cameras[dot.camera].name, dot.x_px,
                          dot.y_px);
    }
  }
  return text;
}

MarkerPaths waved_wand() {
  MarkerPaths paths;
  for (const Pose& pose : calibration::wave_through({0, 0, 1.1}, {4, 4, 2}, 200)) {
    std::vector<Eigen::Vector3d>& markers = paths.emplace_back();
    for (const double along : {0.0, 0.16, 0.5}) {
      markers.push_back(transformed(pose, {along, 0, 0}));
    }
  }
  return paths;
}

std::vector<BodyMarker> walker_with_racket(double seconds) {
  const BodyMarker racket[] = {{"grip", {0, 0, 0}},
                               {"left", {0.36, 0.13, 0}},
                               {"right", {0.45, -0.12, 0}},
                               {"tip", {0.64, 0, 0.04}}};
  std::vector<BodyMarker> markers = walker_at(seconds);
  const Pose hand = make_pose(axes_from({1, -0.3, seconds - 0.3}, {0, seconds, 1}),
                              markers.back().position + Eigen::Vector3d(0.05, -0.05, -0.05));
  for (const auto& [name, position] : racket) {
    markers.push_back({"racket:" + name, transformed(hand, position)});
  }
  return markers;
}

}  // namespace

void write_wand_example(const std::filesystem::path& folder) {
  constexpr int rate_hz = 60;
  const std::vector<Camera> cameras =
      calibration::with_varied_lenses(make_camera_ring({.cameras = 6}));
  MarkerPaths walk(rate_hz);
  std::string truth = "frame,marker,X,Y,Z\n";
  for (int frame = 0; frame < rate_hz; ++frame) {
    for (const auto& [name, at] : walker_with_racket(double(frame) / rate_hz)) {
      truth += fmt::format("{},{},{:.5f},{:.5f},{:.5f}\n", frame, name, at.x(), at.y(), at.z());
      const bool is_hidden = (name == "LKnee" && frame >= 20 && frame < 24) ||
                             (name == "racket:tip" && frame >= 30 && frame < 45);
      if (!is_hidden) walk[frame].push_back(at);
    }
  }
  const std::vector<Eigen::Vector3d> floor_frame{{0, 0, 0}, {0.8, 0, 0}, {0, 0.5, 0}};
  write_file(folder / "wand.csv", dots_table(cameras, waved_wand()));
  write_file(folder / "floor.csv", dots_table(cameras, MarkerPaths(20, floor_frame)));
  write_file(folder / "walk.csv", dots_table(cameras, walk));
  write_file(folder / "true-cameras.toml", cameras_as_toml(cameras, "m"));
  write_file(folder / "true-walk.csv", truth);
  write_file(folder / "job.toml", example_job("wand"));
}

}  // namespace recto
