#include "examples/street.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "examples/examples.hpp"
#include "host/base/file.hpp"

namespace recto {
namespace {

constexpr double sill_height = 1.2, lintel_height = 2.9, window_half_width = 0.6,
                 surround_width = 0.3;

Rgb weathered(const Rgb& colour, double x, double y, int seed) {
  const float grain = 0.16F * smooth_noise(2.3 * x, 2.3 * y, seed) +
                      0.16F * smooth_noise(7.1 * (x + y / 3), 7.1 * (y - x / 3), seed + 1) +
                      0.14F * smooth_noise(19 * (x - y / 2), 19 * (y + x / 2), seed + 2);
  return colour * (1 + grain);
}

}  // namespace

std::string Street::name_of(int photo) const { return fmt::format("{:04}.jpg", photo + 1); }

Shot Street::shot(int photo) const {
  const auto jitter = [&](int axis) { return double(cell_noise(photo, axis, 77 + seed)); };
  const Eigen::Vector3d position(step * (photo + 0.15 * jitter(0)),
                                 -distance * (1 + 0.1 * jitter(1)), 1.6 + 0.3 * jitter(2));
  return {
      "", camera, position, {position.x() + 0.15 * distance * jitter(3), 0, 1.9 + 0.2 * jitter(4)}};
}

Scenery Street::scenery() const {
  return [street = *this](const Eigen::Vector3d& eye, const Eigen::Vector3d& ray) -> Rgb {
    const auto at_depth = [&](double y) -> Eigen::Vector3d {
      return eye + ray * (y - eye.y()) / ray.y();
    };
    Eigen::Vector3d at = at_depth(0);
    const bool is_ground = at.z() < 0;
    if (is_ground) at = eye - ray * eye.z() / ray.z();
    const double middle = street.bay * std::round(at.x() / street.bay);
    const auto outside_window = [&](const Eigen::Vector3d& point) {
      return std::max({std::abs(point.x() - middle) - window_half_width, sill_height - point.z(),
                       point.z() - lintel_height});
    };
    const double outside = outside_window(at);
    const bool is_alike = street.repeats == Repeats::everything ||
                          (street.repeats == Repeats::windows && outside < surround_width);
    const double shift = is_alike ? middle : 0;
    const int own_seed = 10 * street.seed;
    if (is_ground) return weathered({120, 120, 115}, at.x() - shift, at.y() / 2, own_seed + 3);
    if (outside >= 0)
      return weathered(outside < surround_width ? Rgb(190, 180, 165) : Rgb(170, 130, 95),
                       at.x() - shift, at.z(), own_seed);
    at = at_depth(street.recess);
    return outside_window(at) < 0 ? weathered({80, 110, 130}, at.x() - shift, at.z(), own_seed + 6)
                                  : Rgb(105, 98, 90);
  };
}

std::vector<Eigen::Vector3d> Street::points() const {
  const int stations = std::max(6, photos / 5);
  std::vector<Eigen::Vector3d> all;
  for (int i = 0; i < 2 * stations; ++i)
    all.emplace_back(step * (0.2 + (photos - 1.4) * int(i / 2) / (stations - 1)), 0,
                     i % 2 == 0 ? 0.75 : 3.05);
  return all;
}

void Street::write(const std::filesystem::path& folder) const {
  const Scenery seen = scenery();
  std::vector<std::string> names;
  for (int photo = 0; photo < photos; ++photo) names.push_back(name_of(photo));
  const auto named_shot = [&](int photo) {
    Shot named = shot(photo);
    named.name = names[photo].c_str();
    return named;
  };
  Json cameras;
  for (int photo = 0; photo < photos; ++photo) {
    write_photograph(folder / "photos", named_shot(photo), seen);
    cameras[names[photo]] = true_camera(shot(photo), Eigen::Isometry3d::Identity());
  }
  std::string survey = "id,X,Y,Z,role\n", marks = "photo,id,x,y\n";
  for (int index = 0; const Eigen::Vector3d& point : points()) {
    const std::string id = fmt::format("P{}", ++index);
    survey += fmt::format("{},{:.4f},{:.4f},{:.4f},{}\n", id, point.x(), point.y(), point.z(),
                          index % 6 == 3 || index % 6 == 4 ? "check" : "control");
    const int first = std::clamp(int(point.x() / step), 0, photos - 2);
    for (const int photo : {first, first + 1})
      marks += mark_row(named_shot(photo), id, point, index, photo + 1000 * seed);
  }
  write_file(folder / "true-cameras.json", to_text(cameras) + '\n');
  write_file(folder / "points.csv", survey);
  write_file(folder / "marks.csv", marks);
}

void write_block_example(const std::filesystem::path& folder) {
  Street{.recess = 0}.write(folder);  // Relief would make the mosaic warn.
  write_file(folder / "job.toml", example_job("block"));
}

}  // namespace recto
