#include "examples/markers/synthetic_rig.hpp"

#include <cmath>
#include <numbers>
#include <optional>
#include <random>

namespace recto {
namespace {

constexpr double full_turn = 2 * std::numbers::pi;

// The standard fixes its engines, but not its distributions.
class Draws {
 public:
  explicit Draws(std::uint64_t seed) : engine_(seed) {}

  double uniform() { return double(engine_() >> 11) * 0x1p-53; }
  Eigen::Vector2d direction() {
    const double angle = full_turn * uniform();
    return {std::cos(angle), std::sin(angle)};
  }
  Eigen::Vector2d normal_pair() {
    const double radius = std::sqrt(-2 * std::log(1 - uniform()));
    return radius * direction();
  }

 private:
  std::mt19937_64 engine_;
};

}  // namespace

std::vector<Camera> make_camera_ring(const RingSettings& settings) {
  std::vector<Camera> cameras;
  for (int index = 0; index < settings.cameras; ++index) {
    // Two cameras stand at a right angle, since opposite ones cannot fix a point between them.
    const double around = full_turn * index / (settings.cameras == 2 ? 4 : settings.cameras);
    const double tilt = index % 2 == 0 ? 0.15 : 0.35;
    const Eigen::Vector3d level(std::cos(around), std::sin(around), 0);
    const Eigen::Vector3d up = Eigen::Vector3d::UnitZ();
    Eigen::Matrix3d rotation;
    rotation.row(0) << -level.y(), level.x(), 0;
    rotation.row(1) = std::sin(tilt) * level - std::cos(tilt) * up;
    rotation.row(2) = -std::cos(tilt) * level - std::sin(tilt) * up;

    Camera camera{.name = "cam" + std::to_string(index + 1), .width_px = 1920, .height_px = 1080};
    camera.lens = {.fx = 1400, .fy = 1400, .cx = 959.5, .cy = 539.5};
    if (settings.distorts) {
      camera.lens.k1 = -0.12, camera.lens.k2 = 0.05, camera.lens.p1 = 4e-4, camera.lens.p2 = -3e-4;
      camera.lens = with_fold_limit(camera.lens);
    }
    camera.camera_from_world << rotation, settings.radius * up - rotation * settings.centre;
    cameras.push_back(camera);
  }
  return cameras;
}

std::vector<Eigen::Vector3d> scatter_points(int count, const Eigen::Vector3d& centre, double side) {
  Draws draws(0);
  std::vector<Eigen::Vector3d> points(count, centre);
  for (Eigen::Vector3d& point : points) {
    for (double& coordinate : point) coordinate += side * (draws.uniform() - 0.5);
  }
  return points;
}

Sightings observe_points(std::span<const Camera> cameras, std::span<const Eigen::Vector3d> points,
                         const Flaws& flaws) {
  Draws draws(flaws.seed);
  Sightings sightings;
  for (const Eigen::Vector3d& point : points) {
    for (std::size_t camera = 0; camera < cameras.size(); ++camera) {
      std::optional<Eigen::Vector2d> pixel = pixel_in_image(cameras[camera], point);
      if (draws.uniform() < flaws.missing_share || !pixel) continue;
      *pixel += flaws.noise_px * draws.normal_pair();
      if (draws.uniform() < flaws.wrong_share) {
        const double off_px = 15 + 185 * draws.uniform();
        *pixel += off_px * draws.direction();
      }
      sightings.views.push_back({int(camera), pixel->x(), pixel->y()});
    }
    sightings.end_point();
  }
  return sightings;
}

}  // namespace recto
