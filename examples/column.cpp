// The column example: four photographs that only its outline orients. All its points check.
#include "examples/column.hpp"

#include <fmt/core.h>

#include <numbers>

#include "examples/examples.hpp"
#include "examples/panels.hpp"
#include "host/base/file.hpp"

namespace recto {
namespace {

constexpr double one_degree = std::numbers::pi / 180;
constexpr double cross_step_deg = 30, cross_heights[] = {0.2, 1.2, 2.2};

Eigen::Vector3d around_column(double angle_deg, double radius, double height) {
  return {radius * std::cos(angle_deg * one_degree), radius * std::sin(angle_deg * one_degree),
          height};
}

Rgb seen_on_column(const Eigen::Vector3d& eye, const Eigen::Vector3d& ray) {
  const double a = ray.head<2>().squaredNorm(), b = ray.head<2>().dot(eye.head<2>());
  const double c = eye.head<2>().squaredNorm() - column_radius * column_radius;
  const Eigen::Vector3d hit = eye - ray * (b + std::sqrt(b * b - a * c)) / a;
  if (!(hit.z() >= 0 && hit.z() <= column_height)) return lawn_or_sky(eye, ray);
  return column_colour(std::atan2(hit.y(), hit.x()) / one_degree, hit.z());
}

}  // namespace

Rgb column_colour(double angle_deg, double height) {
  const double turn = angle_deg / 360 - std::floor(angle_deg / 360);
  for (const double level : cross_heights) {
    const Eigen::Vector2d at(std::remainder(angle_deg, cross_step_deg) * one_degree * column_radius,
                             height - level);
    if (at.norm() < 0.05) return Rgb::Constant(at.prod() > 0 ? 20 : 205);
  }
  const Eigen::Vector3d place = around_column(angle_deg, 12, height * 25);
  const float grain = 1 + 0.08F * smooth_noise(place.x() + place.z(), place.y() - place.z(), 1);
  if (std::abs(height - 1.2) < 0.12 || std::abs(height - 1.2) > 0.88) {
    return Rgb(168, 158, 134) * grain;
  }
  // A spiral below and a mosaic above, so that a mirrored or turned image looks wrong.
  if (height < 1.2) {
    const bool is_red = int(16 * turn + 6 * (1.2 - height)) % 2 == 0;
    return (is_red ? Rgb(146, 52, 44) : Rgb(190, 176, 140)) * grain;
  }
  const int column = int(48 * turn), row = int(height / 0.06);
  return (Rgb(70, 100, 130) + Rgb(40, 45, 50) * cell_noise(column, row, 2)) * grain;
}

void write_column_example(const std::filesystem::path& folder) {
  constexpr GeneratedCamera camera{700, 1100, {.fx = 1400, .fy = 1400, .cx = 349.5, .cy = 549.5}};
  const Shot shots[] = {{"east.jpg", camera, around_column(0, 4.2, 1.7), {0, 0.1, 1.15}, 1},
                        {"north.jpg", camera, around_column(90, 4.5, 1.6), {0.2, 0, 1.2}, 0.8F},
                        {"west.jpg", camera, around_column(180, 4.0, 0.9), {0, 0, 1.2}, 1.15F},
                        {"south.jpg", camera, around_column(270, 4.4, 1.6), {-0.15, 0, 1.1}, 0.9F}};
  std::string points = "id,X,Y,Z\n", marks = "photo,id,x,y\n";
  int count = 0;
  for (const double height : cross_heights) {
    for (int step = 0; step < 360 / cross_step_deg; ++step) {
      const Eigen::Vector3d at = around_column(step * cross_step_deg, column_radius, height);
      const std::string id = fmt::format("C{:02}", ++count);
      points += point_row(id, at);
      for (const Shot& shot : shots) {
        const double facing = at.head<2>().normalized().dot(shot.position.head<2>().normalized());
        if (facing > 0.6) marks += mark_row(shot, id, at, count, int(&shot - shots));
      }
    }
  }
  for (const Shot& shot : shots) write_photograph(folder / "photos", shot, seen_on_column);
  write_file(folder / "points.csv", points);
  write_file(folder / "marks.csv", marks);
  write_file(folder / "job.toml", example_job("column"));
}

}  // namespace recto
