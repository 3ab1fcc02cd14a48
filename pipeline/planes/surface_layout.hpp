// The perimeter and the pixel grid that all images of one plane share.
#pragma once

#include <Eigen/Core>
#include <span>
#include <vector>

#include "pipeline/planes/plane_outline.hpp"
#include "pipeline/render/render_task.hpp"

namespace recto {

struct SurfaceLayout {
  Outline perimeter;
  std::vector<Outline> holes;
  bool is_default_box = true;
  // The default box reaches past a wall's corners, where it would hide the next wall. Only the part
  // among the points is known to be there: its outline, and then the holes within it.
  std::vector<Outline> known_rings;
  Eigen::Vector2d low, high;  // The corners of the image's box.
  double pixel_size = 0;
  int width_px = 0, height_px = 0;
  int front_views = 0, back_views = 0;
  std::array<std::shared_ptr<const GeometryResult>, 2>
      described;                               // From behind, and from the front.
  std::shared_ptr<const Obstacles> obstacles;  // Only in a copy that is made for one photo.

  // From (column, row) of an image that shows the given side.
  [[nodiscard]] Eigen::Matrix3d plane_from_image(bool front) const;
};

// `views` are those that have a usable fit; there is at least one. Throws for a perimeter that
// encloses nothing or crosses itself, and for an image above `max_pixels`.
[[nodiscard]] SurfaceLayout lay_out_surface(std::span<const KeptView* const> views,
                                            const ControlSettings& control, const Survey& survey,
                                            double max_pixels, Plan& plan);

// Those of the layout, or what the survey alone gives for a plane that has none.
[[nodiscard]] std::vector<Outline> known_rings(const PlaneSurface& surface,
                                               const std::optional<SurfaceLayout>& layout,
                                               const Survey& survey);

// Where the photo was taken. Without a known camera it is as good as viewpoint_over_plane().
[[nodiscard]] Eigen::Vector3d rough_eye(const SurfaceView& view,
                                        std::optional<double> prior_focal_px = {});

// Pixels by plane coordinates, in the middle of the marks.
[[nodiscard]] Eigen::Matrix2d jacobian_amid_marks(const SurfaceView& view);

// The side of a square as large as the piece of the plane that a pixel covers there.
[[nodiscard]] double resolved_size(const SurfaceView& view);

// All but the element's fields.
[[nodiscard]] Placement place_view(const SurfaceView& view, const SurfaceLayout& layout);

// For a default pixel size, so that a small edit of one mark leaves the grid as it is.
[[nodiscard]] double to_two_digits(double value);

// The width and height of an image of that size. Throws if it would have more than `max_pixels`.
[[nodiscard]] std::array<int, 2> count_pixels(const Eigen::Array2d& size, double pixel_size,
                                              const SurfaceSettings& settings, double resolved,
                                              double max_pixels, const Survey& survey);

}  // namespace recto
