// Three photographs of the generated facade through a wide lens, with its survey and marks.
#include <fmt/core.h>

#include <Eigen/Geometry>

#include "examples/examples.hpp"
#include "examples/facade_wall.hpp"
#include "examples/shots.hpp"
#include "host/base/file.hpp"
#include "pipeline/json/json.hpp"

namespace recto {
namespace {

using Eigen::Vector3d;

constexpr GeneratedCamera wide_angle{
    1500, 1000, {.fx = 1250, .fy = 1250, .cx = 749.5, .cy = 499.5, .k1 = -0.14, .k2 = 0.04}};

// The wall's frame is x along it, y into it and z up. The survey's is a national grid.
Eigen::Isometry3d world_from_wall() {
  return Eigen::Translation3d(431'250, 5'412'300, 212) * Eigen::AngleAxisd(0.4, Vector3d::UnitZ());
}

Rgb seen_on_wall(const Vector3d& eye, const Vector3d& ray) {
  const Vector3d hit = eye - ray * (eye.y() / ray.y());
  return facade_colour(hit.x(), hit.z());
}

std::string marks_of(const Shot& shot, int seed) {
  std::string rows;
  for (int i = 0; i < std::ssize(facade_targets); ++i) {
    const WallPoint& target = facade_targets[i];
    rows += mark_row(shot, target.id, {target.along, 0, target.height}, i, seed);
  }
  return rows;
}

void write_survey(const std::filesystem::path& folder) {
  std::string points = "id,X,Y,Z\n", groups = "group,id,role\n";
  const auto add_point = [&](const WallPoint& point) {
    points += point_row(point.id, world_from_wall() * Vector3d(point.along, 0, point.height));
  };
  for (const WallPoint& corner : facade_outline) add_point(corner);
  for (int i = 0; i < std::ssize(facade_targets); ++i) {
    add_point(facade_targets[i]);
    groups += fmt::format("front,{},{}\n", facade_targets[i].id, i % 5 == 1 ? "check" : "control");
  }
  write_file(folder / "points.csv", points);
  write_file(folder / "groups.csv", groups);
}

}  // namespace

void write_facade_example(const std::filesystem::path& folder) {
  const Shot shots[] = {{"from-left.jpg", wide_angle, {-1.5, -8.0, 1.6}, {3.6, 0, 2.9}},
                        {"from-front.jpg", wide_angle, {4.2, -8.6, 1.6}, {4.5, 0, 2.9}},
                        {"from-right.jpg", wide_angle, {10.5, -7.2, 1.6}, {5.2, 0, 2.7}}};
  const Capture capture{.make = "recto", .model = "generated", .focal_length_mm = 30};
  std::string marks = "photo,id,x,y\n";
  Json cameras;
  for (const Shot& shot : shots) {
    write_photograph(folder / "photos", shot, seen_on_wall, capture);
    marks += marks_of(shot, int(cameras.size()));
    cameras[shot.name] = true_camera(shot, world_from_wall());
  }
  write_survey(folder);
  write_file(folder / "marks.csv", marks);
  write_file(folder / "true-cameras.json", to_text(cameras, 1) + '\n');
  write_file(folder / "job.toml", example_job("facade"));
}

}  // namespace recto
