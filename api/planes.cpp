#include <fmt/core.h>

#include <Eigen/Geometry>
#include <algorithm>
#include <climits>
#include <cstring>

#include "api/lenses.hpp"
#include "host/base/error.hpp"
#include "host/geometry/mean_plane.hpp"
#include "host/geometry/plane_fitting.hpp"
#include "host/io/image/image.hpp"
#include "kernels/cpu/cpu_backend.hpp"
#include "kernels/shared/warp.hpp"

namespace recto {
namespace {

using RowMajor3d = Eigen::Matrix<double, 3, 3, Eigen::RowMajor>;

Eigen::Vector3d to_eigen(const v1::Vector& vector) { return Eigen::Vector3d(vector.data()); }

v1::Vector to_vector(const Eigen::Vector3d& vector) { return {vector.x(), vector.y(), vector.z()}; }

Plane plane_of(const v1::PlaneFit& fit) {
  return {to_eigen(fit.origin), to_eigen(fit.right), to_eigen(fit.top),
          to_eigen(fit.right).cross(to_eigen(fit.top))};
}

MeanPlane plane_through(std::span<const v1::Mark> marks, const v1::PlaneOptions& options) {
  if (options.photo_width <= 0 || options.photo_height <= 0 || !(to_eigen(options.up).norm() > 0)) {
    throw Error("the options lack the photo's size or an up direction",
                "Set photo_width and photo_height, and an `up` that is not zero.");
  }
  std::vector<Eigen::Vector3d> points;
  for (const v1::Mark& mark : marks) {
    if (!std::isfinite(to_eigen(mark.world).sum() + mark.pixel[0] + mark.pixel[1])) {
      throw Error(fmt::format("mark {} is not finite", points.size()), "Leave it out.");
    }
    points.push_back(to_eigen(mark.world));
  }
  if (points.size() < 4) throw Error("a plane needs four marks", "Mark more points.");
  return fit_mean_plane(points, to_eigen(options.up).normalized());
}

PlaneFit fit_marks(std::span<const PlaneMatch> matches, const v1::PlaneOptions& options) {
  const int width = options.photo_width, height = options.photo_height;
  if (!options.lens)
    return fit_with_unknown_lens({{matches}, width, height}, LensPolicy::automatic)[0];
  return fit_with_known_lens(matches, private_lens(*options.lens), usual_noise_px(width, height));
}

// The kernels read whole vectors, so they need an Image's padding.
Image padded_copy(const v1::ImageView& photo) {
  if (photo.pixels == nullptr || photo.width <= 0 || photo.height <= 0 || photo.channels < 1 ||
      photo.channels > 4 || photo.sample_bytes < 1 || photo.sample_bytes > 2) {
    throw Error("the photo has no pixels, or an unknown format",
                "Give it pixels, a size, 1 to 4 channels and samples of 1 or 2 bytes.");
  }
  Image copy(photo.width, photo.height, {photo.channels, photo.sample_bytes});
  const std::size_t used_bytes = copy.view().row_bytes();
  const auto stride = photo.row_bytes == 0 ? std::ptrdiff_t(used_bytes) : photo.row_bytes;
  for (int y = 0; y < photo.height; ++y) {
    std::memcpy(copy.view().row(y), static_cast<const char*>(photo.pixels) + y * stride,
                used_bytes);
  }
  return copy;
}

}  // namespace

v1::PlaneFit v1::fit_plane(std::span<const Mark> marks, const PlaneOptions& options) {
  const MeanPlane mean = plane_through(marks, options);
  std::vector<PlaneMatch> all;
  for (const Mark& mark : marks) {
    all.push_back({mean.plane.to_plane(to_eigen(mark.world)), Eigen::Vector2d(mark.pixel.data()),
                   int(all.size())});
  }
  const std::vector<PlaneMatch> on_plane = matches_without(all, mean.strays);
  const recto::PlaneFit fit = fit_marks(on_plane, options);
  if (!fit.homography) {
    throw Error("these marks do not determine a view of a plane",
                "Give four of which no three lie on a line, each with its own pixel.");
  }

  // The plane is turned to face the photo, so that no image of it is mirrored.
  const recto::Camera& mapping = fit.homography->view.camera;
  const double side = mapping.shows_front() ? 1 : -1;
  PlaneFit result{to_vector(mean.plane.origin), to_vector(side * mean.plane.right),
                  to_vector(mean.plane.top)};
  RowMajor3d::Map(result.camera_from_plane.data()) =
      mapping.camera_from_plane() * Eigen::Vector3d(side, 1, 1).asDiagonal();
  result.lens = public_lens(mapping.lens);
  Eigen::AlignedBox2d box;
  for (const PlaneMatch& match : matches_without(on_plane, fit.blunders.left_out)) {
    box.extend(Eigen::Vector2d(side * match.on_plane.x(), match.on_plane.y()));
  }
  result.low = {box.min().x(), box.min().y()};
  result.high = {box.max().x(), box.max().y()};

  for (const PlaneMatch& match : all) {
    const Eigen::Vector2d residual = mapping.project(match.on_plane).px - match.in_photo;
    result.residuals_px.push_back({residual.x(), residual.y()});
  }
  result.blunders = mean.strays;
  for (const int index : fit.blunders.left_out) result.blunders.push_back(on_plane[index].point);
  std::ranges::sort(result.blunders);
  for (const int index : fit.blunders.suspects) result.suspects.push_back(on_plane[index].point);
  result.rms_px = fit.homography->rms_px();
  result.plane_rms = mean.rms;
  result.redundancy = fit.homography->redundancy;
  return result;
}

v1::Grid v1::grid_of(const PlaneFit& fit, double pixel_size, double margin) {
  const Eigen::Array2d low = Eigen::Array2d(fit.low.data()) - margin;
  const Eigen::Array2d high = Eigen::Array2d(fit.high.data()) + margin;
  const Eigen::Array2d pixels = ((high - low) / pixel_size).round();
  if (!(pixels >= 1 && pixels < INT_MAX).all()) {
    throw Error(fmt::format("a pixel size of {} gives no usable grid", pixel_size),
                "Give it in the unit of the marks' points.");
  }
  const Plane plane = plane_of(fit);
  return {to_vector(plane.to_world({low.x() + pixel_size / 2, high.y() - pixel_size / 2})),
          to_vector(pixel_size * plane.right), to_vector(-pixel_size * plane.top), int(pixels.x()),
          int(pixels.y())};
}

v1::Image v1::rectify(const ImageView& photo, const PlaneFit& fit, const Grid& grid) {
  if (grid.width <= 0 || grid.height <= 0) throw Error("the grid is empty", "Use grid_of().");
  const recto::Image source = padded_copy(photo);
  const Plane plane = plane_of(fit), turned{.right = plane.right, .top = plane.top};
  Eigen::Matrix3d plane_from_grid = Eigen::Matrix3d::Identity();
  plane_from_grid.col(0).head<2>() = turned.to_plane(to_eigen(grid.x_step));
  plane_from_grid.col(1).head<2>() = turned.to_plane(to_eigen(grid.y_step));
  plane_from_grid.col(2).head<2>() = plane.to_plane(to_eigen(grid.origin));

  recto::Image warped(grid.width, grid.height, {source.format().colours() + 1, photo.sample_bytes});
  WarpTile tile{.mapping = {.lens = private_lens(fit.lens)}, .pixels = warped.view()};
  RowMajor3d::Map(tile.mapping.homography) =
      RowMajor3d(fit.camera_from_plane.data()) * plane_from_grid;
  make_cpu_backend()->warp({source.view(), 0, 0, photo.width, photo.height}, tile);

  Image result{{}, grid.width, grid.height, warped.format().channels, photo.sample_bytes};
  const std::size_t row_bytes = warped.view().row_bytes();
  result.bytes.resize(row_bytes * grid.height);
  for (int y = 0; y < grid.height; ++y) {
    std::memcpy(&result.bytes[y * row_bytes], warped.view().row(y), row_bytes);
  }
  return result;
}

}  // namespace recto
