#include "host/relief/relief_grid.hpp"

#include <Eigen/Geometry>

#include "host/base/fingerprint.hpp"

namespace recto {

ReliefGrid::ReliefGrid(const ViewGrid& image)
    : image_(image),
      pixel_size_(image.x_step.norm(), image.y_step.norm()),
      normal_(image.y_step.cross(image.x_step).normalized()),
      width_(image.width),
      height_(image.height) {}

ReliefGrid::ReliefGrid(const Revolution& revolution, int width_px, int height_px)
    : image_{Eigen::Vector3d::Zero(), Eigen::Vector3d::Zero(), Eigen::Vector3d::Zero(), width_px,
             height_px},
      revolution_(revolution),
      pixel_size_(revolution.width() / width_px, revolution.height() / height_px),
      width_(width_px),
      height_(height_px) {}

ReliefGrid ReliefGrid::reduced(int factor) const {
  ReliefGrid coarse = *this;
  coarse.reduction_ *= factor;
  coarse.width_ = parts_of(width_, factor);
  coarse.height_ = parts_of(height_, factor);
  return coarse;
}

ReliefGrid ReliefGrid::window(const Rect& cells) const {
  ReliefGrid part = *this;
  part.corner_px_ += Eigen::Array2d(cells.x, cells.y) * reduction_;
  part.width_ = cells.width;
  part.height_ = cells.height;
  return part;
}

ReliefGrid ReliefGrid::unreduced() const {
  ReliefGrid fine = *this;
  fine.reduction_ = 1;
  fine.corner_px_.setZero();
  fine.width_ = image_.width;
  fine.height_ = image_.height;
  return fine;
}

SurfacePoint ReliefGrid::base_at(double column, double row) const {
  const Eigen::Array2d from_corner = corner_px_ + (Eigen::Array2d(column, row) + 0.5) * reduction_;
  if (revolution_) {
    const Eigen::Array2d place = from_corner * pixel_size_;
    return revolution_->point_at({place.x(), revolution_->height() - place.y()});
  }
  return {image_.origin +
              ((from_corner.x() - 0.5) * image_.x_step + (from_corner.y() - 0.5) * image_.y_step),
          normal_};
}

Eigen::Vector3d ReliefGrid::point_at(double column, double row, double height) const {
  const SurfacePoint base = base_at(column, row);
  return base.position + height * base.normal;
}

Eigen::Vector3d ReliefGrid::locate(const Eigen::Vector3d& point) const {
  Eigen::Array2d from_corner;
  double height = 0;
  if (revolution_) {
    const UnrolledPoint unrolled = revolution_->unroll(point);
    from_corner =
        Eigen::Array2d(unrolled.at.x(), revolution_->height() - unrolled.at.y()) / pixel_size_;
    height = unrolled.distance;
  } else {
    const Eigen::Vector3d offset = point - image_.origin;
    from_corner = Eigen::Array2d(image_.x_step.dot(offset), image_.y_step.dot(offset)) /
                      pixel_size_.square() +
                  0.5;
    height = normal_.dot(offset);
  }
  const Eigen::Array2d cell = (from_corner - corner_px_) / reduction_ - 0.5;
  return {cell.x(), cell.y(), height};
}

void add_to(Fingerprint& hash, const ReliefGrid& grid) {
  constexpr int steps = 16;
  hash.add_all(grid.width(), grid.height(), grid.reduction());
  for (int row = 0; row <= steps; ++row) {
    for (int column = 0; column <= steps; ++column) {
      hash.add_all(grid.point_at(double(column) * grid.width() / steps,
                                 double(row) * grid.height() / steps, grid.cell_size()));
    }
  }
  if (!grid.revolution()) return;
  for (const ProfilePoint& point : grid.revolution()->shape().profile)
    hash.add_all(point.radius, point.height);
}

}  // namespace recto
