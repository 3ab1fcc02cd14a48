// The mesh example: a chapel with a pier before its south wall, in four photographs of unequal
// exposure. A visitor stands in one of them.
#include <fmt/core.h>

#include "examples/examples.hpp"
#include "examples/panels.hpp"
#include "host/base/file.hpp"
#include "host/io/scene/dxf_writer.hpp"

namespace recto {
namespace {

constexpr double nave_length = 8, nave_width = 5, eaves = 4, ridge = 6;
constexpr double stone_top = 1.2;  // The first phase; the brick above it is the second.
constexpr double window_step = 2.5, window_radius = 0.4, window_sill = 1.6, window_spring = 2.8;
constexpr double target_step = 1.25, target_heights[] = {0.5, 3.6};

// The centres of a wall's windows, or of its targets.
std::vector<double> spaced_along(double length, double step) {
  const int count = int(std::lround(length / step));
  std::vector<double> places(count);
  for (int i = 0; i < count; ++i) places[i] = length / 2 + (i - (count - 1) / 2.0) * step;
  return places;
}

Rgb masonry(double along, double up, double block, double course_height, const Rgb& colour) {
  const double course = up / course_height, place = along / block + (int(course) % 2) / 2.0;
  if (course - int(course) < 0.015 / course_height || place - int(place) < 0.015 / block) {
    return {168, 162, 148};
  }
  return colour * (1 + 0.12F * cell_noise(int(place), int(course), 2) +
                   0.07F * smooth_noise(along * 0.8, up * 0.8, 3));
}

Panel::Paint chapel_wall(double length, bool shows_phases) {
  return [windows = spaced_along(length, window_step), targets = spaced_along(length, target_step),
          shows_phases](double along, double up) -> Rgb {
    for (const double target : targets) {
      for (const double height : target_heights) {
        const Eigen::Vector2d at(along - target, up - height);
        if (at.squaredNorm() < 0.01) return Rgb::Constant(at.prod() > 0 ? 20 : 200);
      }
    }
    for (const double window : windows) {
      const Eigen::Vector2d at(along - window, std::max(0.0, up - window_spring));
      const double inset = std::min(window_radius - at.norm(), up - window_sill);
      if (inset < -0.12) continue;
      if (inset < 0) return {178, 170, 150};
      return std::abs(at.x()) < 0.02 || std::fmod(up, 0.4) < 0.03 ? Rgb(30, 30, 30)
                                                                  : Rgb(56, 74, 98);
    }
    const bool is_stone = up < stone_top;
    const Rgb colour = is_stone ? masonry(along, up, 0.6, 0.3, {132, 126, 110})
                                : masonry(along, up, 0.25, 0.1, {140, 74, 54});
    return shows_phases ? (colour + (is_stone ? Rgb(0, 90, 255) : Rgb(255, 210, 0))) / 2 : colour;
  };
}

// From left to right, as seen from outside.
Panel upright(const Eigen::Vector2d& left, const Eigen::Vector2d& right, double height,
              Panel::Paint paint, double gable = 0) {
  std::vector<Eigen::Vector3d> corners{{left.x(), left.y(), 0},
                                       {right.x(), right.y(), 0},
                                       {right.x(), right.y(), height},
                                       {left.x(), left.y(), height}};
  const Eigen::Vector2d middle = (left + right) / 2;
  if (gable > 0) corners.insert(corners.end() - 1, {middle.x(), middle.y(), gable});
  return {std::move(corners), std::move(paint)};
}

// The south, east and west walls, and then the pier.
std::vector<Panel> photographed_panels(bool shows_phases) {
  const Panel::Paint end_wall = chapel_wall(nave_width, shows_phases);
  std::vector<Panel> panels{
      upright({0, 0}, {nave_length, 0}, eaves, chapel_wall(nave_length, shows_phases)),
      upright({nave_length, 0}, {nave_length, nave_width}, eaves, end_wall, ridge),
      upright({0, nave_width}, {0, 0}, eaves, end_wall, ridge)};
  const Eigen::Vector2d foot[] = {{2.5, -2}, {3, -2}, {3, -1.5}, {2.5, -1.5}, {2.5, -2}};
  for (int side = 0; side < 4; ++side) {
    panels.push_back(upright(foot[side], foot[side + 1], 2.6, [](double along, double up) -> Rgb {
      const Eigen::Vector2d at(along - 0.25, std::fmod(up, 1.3) - 0.65);
      if (at.squaredNorm() < 0.01) return Rgb::Constant(at.prod() > 0 ? 20 : 200);
      return masonry(along, up, 0.5, 0.26, {186, 160, 104});
    }));
  }
  return panels;
}

// The roof and the north wall.
std::vector<Panel> closing_panels() {
  const Panel::Paint slate = [](double along, double up) {
    return masonry(along, up, 0.3, 0.25, {70, 74, 82});
  };
  const Eigen::Vector3d west(0, nave_width / 2, ridge), east(nave_length, nave_width / 2, ridge);
  return {{{{0, 0, eaves}, {nave_length, 0, eaves}, east, west}, slate},
          {{{nave_length, nave_width, eaves}, {0, nave_width, eaves}, west, east}, slate},
          upright({nave_length, nave_width}, {0, nave_width}, eaves, slate)};
}

Scenery chapel_scenery(bool shows_phases, bool has_visitor) {
  std::vector<Panel> panels = photographed_panels(shows_phases);
  std::ranges::move(closing_panels(), std::back_inserter(panels));
  if (has_visitor) {
    panels.push_back(upright({5.8, -2.5}, {6.2, -2.5}, 1.75, [](double, double up) {
      return up > 1.5 ? Rgb(200, 156, 130) : up > 0.85 ? Rgb(20, 150, 70) : Rgb(30, 40, 110);
    }));
  }
  return scenery_of(std::move(panels));
}

std::vector<Eigen::Vector3d> chapel_targets(std::span<const Panel> panels) {
  std::vector<Eigen::Vector3d> targets;
  for (const Panel& wall : panels.first(3)) {
    const double length = (wall.corners()[1] - wall.corners()[0]).norm();
    for (const double along : spaced_along(length, target_step)) {
      for (const double up : target_heights) targets.push_back(wall.point_at(along, up));
    }
  }
  for (const Panel& side : panels.subspan(3)) {
    for (const double up : {0.65, 1.95}) targets.push_back(side.point_at(0.25, up));
  }
  return targets;
}

// The walls' edges and their windows.
std::vector<Polyline> vector_model(std::span<const Panel> panels, const Eigen::Vector3d& offset) {
  std::vector<Polyline> lines;
  for (const Panel& panel : panels) {
    lines.push_back(panel.corners());
    const double length = (panel.corners()[1] - panel.corners()[0]).norm();
    for (const double window : spaced_along(length, window_step)) {
      Polyline& line = lines.emplace_back(1, panel.point_at(window + window_radius, window_sill));
      for (int i = 0; i <= 12; ++i) {
        const double angle_rad = std::numbers::pi * i / 12;
        line.push_back(panel.point_at(window + window_radius * std::cos(angle_rad),
                                      window_spring + window_radius * std::sin(angle_rad)));
      }
      line.push_back(panel.point_at(window - window_radius, window_sill));
    }
  }
  for (Polyline& line : lines) {
    for (Eigen::Vector3d& point : line) point += offset;
    line.push_back(line.front());
  }
  return lines;
}

}  // namespace

void write_mesh_example(const std::filesystem::path& folder) {
  constexpr GeneratedCamera camera{
      1200, 800, {.fx = 1100, .fy = 1100, .cx = 599.5, .cy = 399.5, .k1 = -0.1}};
  const Shot shots[] = {{"south-west.jpg", camera, {-6, -6.5, 1.6}, {2, 1, 2.5}, 0.8F},
                        {"south.jpg", camera, {4.6, -9, 1.6}, {4, 0, 2.2}, 1},
                        {"south-left.jpg", camera, {0.5, -10, 1.6}, {4, 0, 2.2}, 0.9F},
                        {"south-east.jpg", camera, {14, -6.5, 1.6}, {6, 1, 2.5}, 1.2F}};
  const Eigen::Vector3d on_map(431'250, 5'412'300, 212);
  const std::vector<Panel> panels = photographed_panels(false);
  const std::vector<Eigen::Vector3d> targets = chapel_targets(panels);
  std::string points = "id,X,Y,Z\n", groups = "group,id,role\n", marks = "photo,id,x,y\n";
  for (int i = 0; i < std::ssize(targets); ++i) {
    const std::string id = fmt::format("T{:02}", i + 1);
    points += point_row(id, targets[i] + on_map);
    groups += fmt::format("chapel,{},{}\n", id, i % 5 == 2 ? "check" : "control");
    for (const Shot& shot : shots) {
      if (is_in_sight(panels, shot.position, targets[i])) {
        marks += mark_row(shot, id, targets[i], i, int(&shot - shots));
      }
    }
  }

  const Capture capture{.make = "recto", .model = "generated"};
  const Shot& south = shots[1];
  Json cameras;
  for (const Shot& shot : shots) {
    write_photograph(folder / "photos", shot, chapel_scenery(false, &shot == &south), capture);
    cameras[shot.name] = true_camera(shot, Eigen::Isometry3d(Eigen::Translation3d(on_map)));
  }
  for (Shot even : {shots[2], shots[3]}) {
    even.exposure = 1;
    write_photograph(folder / "coloured", even, chapel_scenery(true, false), capture);
  }
  write_file(folder / "points.csv", points);
  write_file(folder / "groups.csv", groups);
  write_file(folder / "marks.csv", marks);
  write_file(folder / "walls.obj", obj_text(panels, on_map));
  write_file(folder / "roof.obj", obj_text(closing_panels(), on_map));
  const DxfLayer lines[] = {{"survey", vector_model(panels, on_map)}};
  write_file(folder / "lines.dxf", dxf_of_lines(lines, "m"));
  write_file(folder / "true-cameras.json", to_text(cameras, 1) + '\n');
  write_file(folder / "job.toml", example_job("mesh"));
}

}  // namespace recto
