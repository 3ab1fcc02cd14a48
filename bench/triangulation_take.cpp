// Writes a job with a take of any length, to time `recto run` from CSV to CSV: eight cameras, 50
// markers, 0.3 px of noise, a fifth of the views missing and one in fifty wrong.
//
//   bench_triangulation_take FOLDER OBSERVATIONS [shuffled]
#include <fmt/core.h>

#include <algorithm>
#include <cstdlib>
#include <random>

#include "examples/markers/synthetic_rig.hpp"
#include "host/base/file.hpp"
#include "host/io/cameras/camera_writer.hpp"

namespace recto {
namespace {

void write_long_take(const std::filesystem::path& folder, std::size_t count, bool is_shuffled) {
  const std::vector<Camera> cameras = make_camera_ring({});
  std::vector<std::string> rows;
  Flaws flaws{.noise_px = 0.3, .missing_share = 0.2, .wrong_share = 0.02};
  for (int frame = 0; rows.size() < count; ++frame, ++flaws.seed) {
    const Eigen::Vector3d centre(0.5 * std::cos(0.01 * frame), 0.5 * std::sin(0.01 * frame), 1);
    const Sightings seen = observe_points(cameras, scatter_points(50, centre, 1.5), flaws);
    for (std::size_t marker = 0; marker < seen.point_count(); ++marker) {
      for (const Sighting& view : seen.of(marker)) {
        rows.push_back(fmt::format("{},{},m{},{:.3f},{:.3f}\n", frame, cameras[view.camera].name,
                                   marker, view.x_px, view.y_px));
      }
    }
  }
  if (is_shuffled) std::ranges::shuffle(rows, std::mt19937_64(1));
  std::string text = "frame,camera,marker,x,y\n";
  for (const std::string& row : rows) text += row;
  create_folder(folder);
  write_file(folder / "long.csv", text);
  write_file(folder / "calibration.toml", cameras_as_toml(cameras, "m"));
  write_file(folder / "job.toml",
             "format = 1\n[cameras]\nfile = \"calibration.toml\"\n"
             "[[take]]\nobservations = \"long.csv\"\n");
}

}  // namespace
}  // namespace recto

int main(int count, char** arguments) try {
  if (count < 3) throw std::runtime_error("give FOLDER OBSERVATIONS [shuffled]");
  recto::write_long_take(arguments[1], std::strtoull(arguments[2], nullptr, 10), count > 3);
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
