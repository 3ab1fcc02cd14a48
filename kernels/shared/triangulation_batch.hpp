// What a backend needs to triangulate many points that the same cameras saw.
//
// Points are stored in groups of eight, one field after another, so that a SIMD vector or the
// threads of a warp read neighbouring numbers. Arrays are padded to whole groups with absent views.
#pragma once

#include <cstddef>

#include "kernels/shared/lens.hpp"

namespace recto {

inline constexpr int most_rig_cameras = 256;
inline constexpr int points_per_group = 8;

struct RigCamera {
  Lens<double> lens;
  bool distorts = true;  // False spares the lens's polynomial.
  double per_fx = 1, per_fy = 1;
  // Row-major, from coordinates relative to the rig's origin. The third row is positive in front.
  double camera_from_rig[12] = {};
  // Brings this camera's linear equations to pixels times depth, whatever its matrix's scale.
  double equation_scale = 1;
  double least_depth = 0;  // Of the third row: anything nearer counts as behind the camera.
  bool left_out = false;   // Its views get residuals, but take no part in any point.
};

enum class TriangulationMethod { dlt, refined, robust };

struct TriangulationSettings {
  TriangulationMethod method = TriangulationMethod::robust;
  double noise_px = 1;  // Standard deviation of one pixel coordinate of weight 1.
  double gate_px = 5;   // `robust` drops a view further than this from what the others predict.
  double least_ray_sine = 0.0174524;  // Of the angle between two rays: one degree.
};

enum class PointStatus { solved, too_few_views, parallel_rays, behind_camera, conflicting_views };
inline constexpr int point_status_count = 5;

enum class ViewStatus { absent, used, dropped, outside_lens };

// A weight is the inverse of a view's relative variance. At 0 the view is absent; none is negative.
enum class ViewInput { x_px, y_px, weight, count };

// Residuals exist for the used and the dropped views of solved points.
enum class ViewOutput {
  status,
  squared_residual_px,
  // The squared residual against the point that the other views give, scaled for the uncertainty of
  // that point and for the weight: noise_px^2 times chi-squared with 2 degrees of freedom.
  // Only where `cross_checks` asks for it, and 0 where fewer than two other views were used.
  squared_cross_check_px,
  count
};

// All but the status are NaN for an unsolved point.
enum class PointOutput { status, x, y, z, sigma_x, sigma_y, sigma_z, views, rms_px, count };

template <typename Field>
HOST_DEVICE std::size_t view_slot(int camera_count, int point, int camera, Field field) {
  const std::size_t view = std::size_t(point / points_per_group) * camera_count + camera;
  return (view * int(Field::count) + int(field)) * points_per_group + point % points_per_group;
}

HOST_DEVICE std::size_t point_slot(int point, PointOutput field) {
  return view_slot(1, point, 0, field);
}

struct TriangulationBatch {
  const RigCamera* cameras = nullptr;
  int camera_count = 0;
  double rig_origin[3] = {};  // In the world, where the results are too.
  TriangulationSettings settings;
  bool cross_checks = false;

  int point_count = 0;
  const double* view_inputs = nullptr;  // See view_slot().
  double* view_outputs = nullptr;
  double* point_outputs = nullptr;  // See point_slot().

  HOST_DEVICE int group_count() const {
    return (point_count + points_per_group - 1) / points_per_group;
  }
  HOST_DEVICE std::size_t padded_points() const {
    return std::size_t(group_count()) * points_per_group;
  }
  // The lengths of the three arrays.
  HOST_DEVICE std::size_t view_input_count() const {
    return padded_points() * camera_count * int(ViewInput::count);
  }
  HOST_DEVICE std::size_t view_output_count() const {
    return padded_points() * camera_count * int(ViewOutput::count);
  }
  HOST_DEVICE std::size_t point_output_count() const {
    return padded_points() * int(PointOutput::count);
  }
};

}  // namespace recto
