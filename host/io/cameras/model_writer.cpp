#include "host/io/cameras/model_writer.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <bit>
#include <utility>

namespace recto {
namespace {

static_assert(std::endian::native == std::endian::little);

// COLMAP's two forms have the same fields in the same order, but for the counts.
class ModelFields {
 public:
  explicit ModelFields(bool is_binary) : is_binary_(is_binary) {}

  template <typename... Numbers>
  void add(Numbers... numbers) {
    const auto add_one = [&](auto number) {
      is_binary_ ? bytes.append(reinterpret_cast<const char*>(&number), sizeof number)
                 : bytes += fmt::format("{} ", +number);
    };
    (add_one(numbers), ...);
  }
  void add_name(const std::string& name) { bytes += name + (is_binary_ ? '\0' : ' '); }
  void add_count(std::uint64_t count) {
    if (is_binary_) add(count);
  }
  void end_line() {
    if (is_binary_) return;
    if (bytes.ends_with(' ')) bytes.pop_back();
    bytes += '\n';
  }

  std::string bytes;

 private:
  bool is_binary_;
};

constexpr double to_corner_px = 0.5;

std::string colmap_lenses(const std::vector<const Camera*>& lenses, bool is_binary) {
  ModelFields out(is_binary);
  out.add_count(lenses.size());
  for (int id = 0; const Camera* camera : lenses) {
    const Lens<double>& lens = camera->lens;
    const bool is_full = !lens.fisheye && (lens.k3 != 0 || lens.is_rational());
    const int model = lens.fisheye ? 1 : (is_full ? 2 : 0);
    out.add(++id);
    is_binary ? out.add(4 + model)
              : out.add_name(std::array{"OPENCV", "OPENCV_FISHEYE", "FULL_OPENCV"}[model]);
    out.add(std::int64_t{camera->width_px}, std::int64_t{camera->height_px}, lens.fx, lens.fy,
            lens.cx + to_corner_px, lens.cy + to_corner_px, lens.k1, lens.k2);
    lens.fisheye ? out.add(lens.k3, lens.k4) : out.add(lens.p1, lens.p2);
    if (is_full) out.add(lens.k3, lens.k4, lens.k5, lens.k6);
    out.end_line();
  }
  return out.bytes;
}

}  // namespace

std::array<std::string, 3> colmap_model(const std::vector<Camera>& cameras,
                                        const std::vector<ModelPoint>& points, bool is_binary) {
  ModelFields of_points(is_binary), of_images(is_binary);
  std::vector<ModelFields> seen(cameras.size(), ModelFields(is_binary));
  std::vector<int> counts(cameras.size());
  of_points.add_count(points.size());
  for (std::int64_t id = 0; const auto& [position, colour, views] : points) {
    double error_px = 0;
    for (const auto& [camera, px] : views)
      error_px += residual_px(cameras[camera], position, px).norm() / double(views.size());
    of_points.add(++id, position.x(), position.y(), position.z(), colour[0], colour[1], colour[2],
                  error_px);
    of_points.add_count(views.size());
    for (const auto& [camera, px] : views) {
      of_points.add(camera + 1, counts[camera]++);
      seen[camera].add(px.x() + to_corner_px, px.y() + to_corner_px, id);
    }
    of_points.end_line();
  }
  std::vector<const Camera*> lenses;
  of_images.add_count(cameras.size());
  for (int i = 0; i < std::ssize(cameras); ++i) {
    const Camera& camera = cameras[i];
    const auto lens = std::ranges::find_if(
                          lenses, [&](const Camera* other) { return other->lens == camera.lens; }) -
                      lenses.begin();
    if (lens == std::ssize(lenses)) lenses.push_back(&camera);
    const Eigen::Vector4d turn = quaternion_of(camera.camera_from_world);
    const Eigen::Vector3d shift = camera.camera_from_world.col(3);
    of_images.add(i + 1, turn[0], turn[1], turn[2], turn[3], shift.x(), shift.y(), shift.z(),
                  int(lens) + 1);
    of_images.add_name(camera.name);
    of_images.end_line();
    of_images.add_count(counts[i]);
    of_images.bytes += std::exchange(seen[i].bytes, {});
    of_images.end_line();
  }
  return {colmap_lenses(lenses, is_binary), std::move(of_images.bytes), std::move(of_points.bytes)};
}

std::string points_as_ply(const std::vector<ModelPoint>& points, const std::string& units) {
  ModelFields out(true);
  out.bytes = fmt::format(
      "ply\nformat binary_little_endian 1.0\ncomment units {}\nelement vertex {}\n"
      "property double x\nproperty double y\nproperty double z\nproperty uchar red\n"
      "property uchar green\nproperty uchar blue\nproperty uchar photos\nend_header\n",
      units, points.size());
  for (const auto& [position, colour, views] : points) {
    out.add(position.x(), position.y(), position.z(), colour[0], colour[1], colour[2],
            std::uint8_t(std::min<std::size_t>(views.size(), 255)));
  }
  return out.bytes;
}

}  // namespace recto
