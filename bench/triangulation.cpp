// The triangulation kernel on one core, against a loop of Eigen's JacobiSVD in the same run.
//
//   bench_triangulation
#include "host/markers/triangulation.hpp"

#include <fmt/core.h>
#include <tbb/global_control.h>

#include <Eigen/SVD>

#include "bench/workloads/measurement.hpp"
#include "examples/markers/synthetic_rig.hpp"
#include "kernels/cpu/cpu_backend.hpp"

namespace recto {
namespace {

constexpr int bench_cameras = 8, bench_points = 50000;

double points_per_second(const std::function<void()>& action) {
  return measure({}, bench_points, 7, by_the_clock(action)).rate;
}

// A matrix of fixed size, which is Eigen's fastest. It gives no residuals and no error bars.
Eigen::Vector3d by_eigen(std::span<const Camera> cameras, std::span<const Sighting> views) {
  using Rows = Eigen::Matrix<double, 2 * bench_cameras, 4>;
  Rows b = Rows::Zero();
  for (const Sighting& view : views) {
    const auto& p = cameras[view.camera].camera_from_world;
    const Undistorted<double> ray = from_pixel(cameras[view.camera].lens, view.x_px, view.y_px);
    b.row(2 * view.camera) = ray.u * p.row(2) - p.row(0);
    b.row(2 * view.camera + 1) = ray.v * p.row(2) - p.row(1);
  }
  const Eigen::Vector4d last = Eigen::JacobiSVD<Rows>(b, Eigen::ComputeFullV).matrixV().col(3);
  return last.head<3>() / last.w();
}

// Returns whether every method's points were right.
bool measure_scene(const char* title, bool distorts, const Flaws& flaws) {
  const std::vector<Camera> cameras = make_camera_ring({bench_cameras, 5, {0, 0, 1}, distorts});
  const std::vector<Eigen::Vector3d> truth = scatter_points(bench_points, {0, 0, 1}, 2);
  const Sightings sightings = observe_points(cameras, truth, flaws);
  std::vector<Eigen::Vector3d> by_svd(bench_points);
  const double peer = points_per_second([&] {
    for (int point = 0; point < bench_points; ++point) {
      by_svd[point] = by_eigen(cameras, sightings.of(point));
    }
  });
  fmt::print("{}\n  JacobiSVD {:6.2f} million points/s\n", title, peer / 1e6);

  const std::unique_ptr<Backend> backend = make_cpu_backend();
  const Rig rig = make_rig(cameras);
  bool is_right = true;
  using enum TriangulationMethod;
  for (const auto& [name, method] :
       {std::pair{"dlt", dlt}, {"refined", refined}, {"robust", robust}}) {
    if (method == refined && flaws.wrong_share > 0) continue;
    DenseBatch dense(rig, {method, flaws.noise_px, 8 * flaws.noise_px}, CrossChecks::skip);
    dense.fill(sightings, 0, bench_points);
    const double rate = points_per_second([&] { backend->triangulate(dense.batch()); });
    Triangulation found;
    dense.collect(sightings, found);
    int right = 0;
    for (int point = 0; point < bench_points; ++point) {
      const Eigen::Vector3d position(found.points[point].position.data());
      right += method == dlt ? (position - by_svd[point]).norm() < 1e-9
                             : (position - truth[point]).norm() < 0.004;
    }
    fmt::print("  {:9} {:6.2f} million points/s, {:5.1f} times as fast, {:.2f}% right\n", name,
               rate / 1e6, rate / peer, 100.0 * right / bench_points);
    is_right = is_right && right > 0.98 * bench_points;
  }
  return is_right;
}

}  // namespace
}  // namespace recto

int main() {
  using recto::measure_scene;
  const tbb::global_control one_core(tbb::global_control::max_allowed_parallelism, 1);
  const bool is_right =
      measure_scene("No lens distortion", false, {.noise_px = 0.3}) &&
      measure_scene("Distorting lenses", true, {.noise_px = 0.3}) &&
      measure_scene("Distorting lenses, a fifth of views missing, a tenth wrong", true,
                    {.noise_px = 0.3, .missing_share = 0.2, .wrong_share = 0.1});
  return is_right ? 0 : 1;
}
