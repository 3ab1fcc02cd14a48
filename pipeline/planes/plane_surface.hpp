// The job's planes, as far as the survey alone defines them.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "host/geometry/mean_plane.hpp"
#include "host/geometry/plane_relief.hpp"
#include "pipeline/job/job.hpp"
#include "pipeline/photos/survey.hpp"

namespace recto {

struct PlaneSurface {
  SurfaceSettings settings;
  PointRoles roles;
  MeanPlane mean;              // Of the control points. Its strays are indices into the survey.
  bool is_wall = false;        // Nearer to upright than to level.
  std::vector<int> perimeter;  // Empty for the default.
  std::optional<std::string> relief_warning;      // For every image of a plane that is not flat.
  Eigen::Vector3d up = Eigen::Vector3d::UnitZ();  // The job's.
  double roughness = 0;  // The RMS distance from the plane that any other point would have.
  std::optional<PlaneRelief> relief;

  const Plane& plane() const { return mean.plane; }
};

[[nodiscard]] PlaneSurface define_plane(const SurfaceSettings& settings, const Survey& survey,
                                        const Eigen::Vector3d& up);

// A job without [[surface]] has one plane for each group, or else one named "plane" for all points.
[[nodiscard]] std::vector<PlaneSurface> define_planes(const Job& job,

                                                      const Survey& survey, Plan& plan);

// Why these of its strays take no part.
[[nodiscard]] std::string describe_strays(const PlaneSurface& surface, std::span<const int> points,
                                          const Survey& survey);

// The points of the surface's group.
[[nodiscard]] PointRoles members_of(const SurfaceSettings& settings, const Survey& survey);

// None unless it runs through surveyed points.
[[nodiscard]] std::vector<int> perimeter_points(const OutlineSettings& outline,
                                                const Survey& survey);

}  // namespace recto
