// Jobs that are only planned: blank photos of 900 x 600 pixels, with the marks of a pinhole camera.
#pragma once

#include <fmt/core.h>
#include <gmock/gmock.h>

#include <Eigen/Geometry>
#include <functional>
#include <random>

#include "host/io/image/image_writer.hpp"
#include "tests/pipeline/photos/photo_job.hpp"

namespace recto::test {

// Held level, in a world whose Z is up.
struct SiteCamera {
  Eigen::Vector3d at, towards;
  double focal_px = 800, k1 = 0;

  Eigen::Vector2d px(const Eigen::Vector3d& point) const {
    const Eigen::Vector3d ahead = (towards - at).normalized(), ray = point - at;
    const Eigen::Vector3d right = ahead.cross(Eigen::Vector3d::UnitZ()).normalized();
    const Eigen::Vector2d ideal =
        Eigen::Vector2d(right.dot(ray), ahead.cross(right).dot(ray)) / ahead.dot(ray);
    return Eigen::Vector2d(449.5, 299.5) + focal_px * (1 + k1 * ideal.squaredNorm()) * ideal;
  }
};

class MarkedSite : public testing::Test {
 protected:
  // Numbered on from 1. An id that starts with K is a check point.
  void add_points(const std::string& prefix, const std::vector<double>& xs,
                  const std::vector<double>& zs, double y = 0) {
    int number = 0;
    for (const double z : zs) {
      for (const double x : xs) points[prefix + std::to_string(++number)] = {x, y, z};
    }
  }

  void shoot(const std::string& name, const SiteCamera& camera, double noise_px = 0.2) {
    std::filesystem::create_directories(folder / "photos");
    write_image(folder / "photos" / name, Picture(900, 600, {1, 1}).view(), {.compress = false});
    std::uniform_real_distribution<double> noise(-1.7 * noise_px, 1.7 * noise_px);
    for (const auto& [id, point] : points)
      marks[name][id] = camera.px(point) + Eigen::Vector2d{noise(random_), noise(random_)};
  }

  void change_marks(const std::string& photo,
                    const std::function<Eigen::Vector2d(double, double)>& change) {
    for (auto& [id, px] : marks.at(photo)) px = change(px.x(), px.y());
  }
  void change_points(const std::function<Eigen::Vector3d(double, double, double)>& change) {
    for (auto& [id, at] : points) at = change(at.x(), at.y(), at.z());
  }

  Plan plan(const std::string& job = "") const {
    std::string table = "id,X,Y,Z,role\n";
    for (const auto& [id, at] : points)
      table += fmt::format("{},{},{},{},{}\n", id, at[0], at[1], at[2],
                           id[0] == 'K' ? "check" : "control");
    folder.write("points.csv", table);
    table = "photo,id,x,y\n";
    for (const auto& [photo, own] : marks) {
      for (const auto& [id, px] : own)
        table += fmt::format("{},{},{},{}\n", photo, id, px[0], px[1]);
    }
    folder.write("marks.csv", table);
    return plan_job(folder.write("job.toml", job + "\n[photos]\n"));
  }
  PlannedItem item(const std::string& job = "") const { return plan(job).items[0]; }

  // The warnings and failures of the plan and all its items.
  std::string said(const std::string& job = "") const {
    const Plan planned = plan(job);
    std::string text;
    for (const std::string& warning : planned.warnings) text += warning + '\n';
    for (const PlannedItem& one : planned.items) {
      for (const std::string& warning : one.findings.warnings) text += warning + '\n';
      if (one.failure) text += "failed: " + *one.failure + '\n';
    }
    return text;
  }

  TempFolder folder;
  std::map<std::string, Eigen::Vector3d> points;
  std::map<std::string, std::map<std::string, Eigen::Vector2d>> marks;  // By photo, then point.

 private:
  std::mt19937 random_;
};

}  // namespace recto::test
