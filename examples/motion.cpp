// The motion-capture examples: a figure that walks through a ring of cameras.
#include <fmt/core.h>

#include <cmath>
#include <numbers>

#include "examples/examples.hpp"
#include "examples/markers/synthetic_crowd.hpp"
#include "examples/markers/synthetic_recording.hpp"
#include "host/base/file.hpp"
#include "host/io/cameras/camera_writer.hpp"

namespace recto {
namespace {

using Eigen::Vector3d;

struct BodyMarker {
  std::string name;
  Eigen::Vector3d position;
};

// The far end of a limb that has swung forwards from hanging straight down.
Vector3d limb_end(const Vector3d& joint, double length, double swing) {
  return joint + length * Vector3d(std::sin(swing), 0, -std::cos(swing));
}

// One stride a second, along X. The last marker is the right wrist's.
std::vector<BodyMarker> walker_at(double seconds) {
  const double phase = 2 * std::numbers::pi * seconds;
  const Vector3d pelvis(1.3 * (seconds - 0.5), 0, 0.93 + 0.02 * std::cos(2 * phase));
  std::vector<BodyMarker> markers{{"Head", pelvis + Vector3d(0.02, 0, 0.78)}};
  for (const double left : {1.0, -1.0}) {
    const std::string side = left > 0 ? "L" : "R";
    const double swing = 0.4 * left * std::sin(phase);
    const Vector3d hip = pelvis + Vector3d(0, 0.14 * left, 0);
    const Vector3d knee = limb_end(hip, 0.44, swing);
    const Vector3d shoulder = pelvis + Vector3d(0, 0.2 * left, 0.52);
    const double bend = 0.35 + 0.35 * left * std::cos(phase);
    markers.insert(markers.end(), {{side + "Hip", hip},
                                   {side + "Knee", knee},
                                   {side + "Ankle", limb_end(knee, 0.42, swing - bend)},
                                   {side + "Shoulder", shoulder},
                                   {side + "Wrist", limb_end(shoulder, 0.56, -swing)}});
  }
  return markers;
}

std::string truth_row(int frame, const std::string& marker, const Vector3d& at) {
  return fmt::format("{},{},{:.5f},{:.5f},{:.5f}\n", frame, marker, at.x(), at.y(), at.z());
}

std::string seen_dots(std::span<const Camera> cameras, const MarkerPaths& paths) {
  return dots_table(cameras,
                    observe_dots(cameras, paths, {.noise_px = 0.15, .missing_share = 0.1}, 1), 2);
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

// It is tracked with noise, gaps and wrong detections.
void write_mocap_example(const std::filesystem::path& folder) {
  constexpr int rate_hz = 50;
  const std::vector<Camera> cameras = make_camera_ring({.cameras = 8});
  std::string truth = "frame,marker,X,Y,Z\n", tracks = "frame,camera,marker,x,y\n";
  Flaws flaws{.noise_px = 0.3, .missing_share = 0.2, .wrong_share = 0.03};
  for (int frame = 0; frame < rate_hz; ++frame) {
    for (const auto& [name, at] : walker_at(double(frame) / rate_hz)) {
      truth += truth_row(frame, name, at);
      ++flaws.seed;
      for (const Sighting& view : observe_points(cameras, {&at, 1}, flaws).views) {
        tracks += fmt::format("{},{},{},{:.2f},{:.2f}\n", frame, cameras[view.camera].name, name,
                              view.x_px, view.y_px);
      }
    }
  }
  write_file(folder / "calibration.toml", cameras_as_toml(cameras, "m"));
  write_file(folder / "walk.csv", tracks);
  write_file(folder / "true-walk.csv", truth);
  write_file(folder / "job.toml", example_job("mocap"));
}

// Nothing but identical dots: of a wand, of a frame on the floor, and of the figure with a racket.
void write_wand_example(const std::filesystem::path& folder) {
  constexpr int rate_hz = 60;
  const std::vector<Camera> cameras =
      calibration::with_varied_lenses(make_camera_ring({.cameras = 6}));
  MarkerPaths walk(rate_hz);
  std::string truth = "frame,marker,X,Y,Z\n";
  for (int frame = 0; frame < rate_hz; ++frame) {
    for (const auto& [name, at] : walker_with_racket(double(frame) / rate_hz)) {
      truth += truth_row(frame, name, at);
      const bool is_hidden = (name == "LKnee" && frame >= 20 && frame < 24) ||
                             (name == "racket:tip" && frame >= 30 && frame < 45);
      if (!is_hidden) walk[frame].push_back(at);
    }
  }
  const std::vector<Eigen::Vector3d> floor_frame{{0, 0, 0}, {0.8, 0, 0}, {0, 0.5, 0}};
  write_file(folder / "wand.csv", seen_dots(cameras, waved_wand()));
  write_file(folder / "floor.csv", seen_dots(cameras, MarkerPaths(20, floor_frame)));
  write_file(folder / "walk.csv", seen_dots(cameras, walk));
  write_file(folder / "true-cameras.toml", cameras_as_toml(cameras, "m"));
  write_file(folder / "true-walk.csv", truth);
  write_file(folder / "job.toml", example_job("wand"));
}

}  // namespace recto
