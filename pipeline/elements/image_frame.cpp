#include "pipeline/elements/image_frame.hpp"

#include <Eigen/Geometry>
#include <numbers>

#include "pipeline/results/element_result.hpp"

namespace recto {
namespace {

constexpr double half_turn_rad = std::numbers::pi;

Revolution whole_turn_about(const RevolutionResult& stored, double middle_deg) {
  const auto vector = [](const Xyz& xyz) { return Eigen::Vector3d(xyz.data()); };
  const double middle_rad = middle_deg * half_turn_rad / 180;
  RevolutionShape shape{.axis = {vector(stored.axis.origin), vector(stored.axis.direction),
                                 vector(stored.axis.angle_zero)},
                        .from_rad = middle_rad - half_turn_rad,
                        .to_rad = middle_rad + half_turn_rad,
                        .inside = std::string_view(stored.side) == "inside"};
  for (const auto& [radius, height] : stored.profile) shape.profile.push_back({radius, height});
  return Revolution(shape);
}

}  // namespace

ImageFrame::ImageFrame(const ElementResult& element)
    : picture_{0, 0, element.width.value(), element.height.value()} {
  const GeometryResult& geometry = *element.planned.geometry;
  if (const auto& grid = element.grid) {
    grid_ = {grid->origin, grid->x_step, grid->y_step, picture_.width, picture_.height};
    step_ = {pixel_size_of(grid_), view_grid_of(grid_).y_step.norm()};
    if (geometry.direction && geometry.perimeter.size() == 4)
      picture_.height =
          int(std::lround(project(Eigen::Vector3d(geometry.perimeter[2].data())).y() + 0.5));
    return;
  }
  const UnrolledResult& unrolled = geometry.unrolled.value();
  const double step_deg = unrolled.column_step_deg.value_or(0);
  const Revolution& revolution = revolution_.emplace(
      whole_turn_about(geometry.revolution.value(),
                       unrolled.middle_deg.value_or(unrolled.first_column_deg.value_or(0) +
                                                    step_deg * (unrolled.width - 1) / 2)));
  step_ = {unrolled.column_step.value_or(std::abs(step_deg) / 360 * revolution.width()),
           unrolled.row_step};
  grid_ = unrolled_grid({step_.x() * unrolled.width, step_.y() * unrolled.height}, unrolled.height,
                        picture_);
  picture_.height = unrolled.height;
  if (!unrolled.apex_px) return;
  const Profile& profile = revolution.shape().profile;
  fan_ = {(Eigen::Array2d(unrolled.apex_px->data()) + 0.5) * step_, unrolled.inner_radius.value(),
          unrolled.spread.value(), profile.back().radius <= profile.front().radius};
}

Eigen::Vector2d ImageFrame::unrolled_at(const Eigen::Vector2d& px) const {
  const Revolution& revolution = revolution_.value();
  const Eigen::Vector2d place = (px.array() + 0.5) * step_;
  const double middle = revolution.width() / 2;
  if (!fan_)
    return {middle + place.x() - step_.x() * picture_.width / 2, revolution.height() - place.y()};
  const Eigen::Vector2d offset = place - fan_->apex;
  const double angle_rad = std::atan2(offset.x(), fan_->opens_downwards ? offset.y() : -offset.y());
  const double along = offset.norm() - fan_->inner_radius;
  return {middle + angle_rad / fan_->spread * revolution.widest_radius(),
          fan_->opens_downwards ? revolution.height() - along : along};
}

SurfacePoint ImageFrame::point_at(const Eigen::Vector2d& px) const {
  if (revolution_) return revolution_->point_at(unrolled_at(px));
  const ViewGrid grid = view_grid_of(grid_);
  return {grid.origin + px.x() * grid.x_step + px.y() * grid.y_step,
          grid.y_step.cross(grid.x_step).normalized()};
}

Eigen::Vector3d ImageFrame::project(const Eigen::Vector3d& point) const {
  if (!revolution_) {
    const ViewGrid grid = view_grid_of(grid_);
    const Eigen::Vector3d offset = point - grid.origin;
    return {offset.dot(grid.x_step) / grid.x_step.squaredNorm(),
            offset.dot(grid.y_step) / grid.y_step.squaredNorm(),
            offset.dot(grid.y_step.cross(grid.x_step).normalized())};
  }
  const auto [at, height] = revolution_->unroll(point);
  const Eigen::Vector2d place =
      fan_ ? place_in_fan(*fan_, *revolution_, at)
           : Eigen::Vector2d(at.x() - (revolution_->width() - step_.x() * picture_.width) / 2,
                             revolution_->height() - at.y());
  return {place.x() / step_.x() - 0.5, place.y() / step_.y() - 0.5, height};
}

double ImageFrame::pixel_area_at(const Eigen::Vector2d& px) const {
  if (!revolution_) return step_.prod();
  const double radius = std::abs(revolution_->parallel_at(unrolled_at(px).y()).radius);
  const double laid_out =
      fan_ ? fan_->spread * ((px.array() + 0.5) * step_ - fan_->apex.array()).matrix().norm()
           : revolution_->widest_radius();
  return laid_out > 1e-6 * step_.x() ? step_.prod() * radius / laid_out : step_.prod();
}

}  // namespace recto
