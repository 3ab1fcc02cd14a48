// A figure that walks through a ring of cameras, tracked with noise, gaps and wrong detections.
#include <fmt/core.h>

#include "examples/examples.hpp"
#include "examples/markers/synthetic_rig.hpp"
#include "examples/walker.hpp"
#include "host/base/file.hpp"
#include "host/io/cameras/camera_writer.hpp"

namespace recto {

void write_mocap_example(const std::filesystem::path& folder) {
  constexpr int rate_hz = 50;
  const std::vector<Camera> cameras = make_camera_ring({.cameras = 8});
  std::string truth = "frame,marker,X,Y,Z\n", tracks = "frame,camera,marker,x,y\n";
  Flaws flaws{.noise_px = 0.3, .missing_share = 0.2, .wrong_share = 0.03};
  for (int frame = 0; frame < rate_hz; ++frame) {
    for (const auto& [name, at] : walker_at(double(frame) / rate_hz)) {
      truth += fmt::format("{},{},{:.5f},{:.5f},{:.5f}\n", frame, name, at.x(), at.y(), at.z());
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

}  // namespace recto
