// What became of a take's points and views.
#pragma once

#include <array>
#include <cstdint>
#include <vector>

#include "host/markers/triangulation.hpp"
#include "pipeline/takes/recording.hpp"

namespace recto {

struct CameraTally {
  std::uint64_t views = 0;  // All that the files hold.
  std::uint64_t weak = 0;
  std::uint64_t beyond_image = 0, beyond_lens = 0;
  std::uint64_t used = 0, dropped = 0;  // In solved points.
  double squared_residuals_px = 0;      // Of the used views.
  double rejected_errors_px = 0;        // Along one axis, of the views that conflict with others.

  void add(const CameraTally& other);
  double rms_px() const;
  double dropped_share() const;
};

struct TakeTally {
  std::array<std::uint64_t, point_status_count> points{};
  std::vector<CameraTally> cameras;
  double sigmas = 0;     // The sum of the solved points' standard errors in space.
  double variances = 0;  // The sum of their squares.
  // The same, each times the ratio of its three unknowns to its redundancy.
  double unchecked_variances = 0;
  double two_view_variances = 0;
  double farthest = 0;  // The largest coordinate, measured from the output's origin.

  void add(const TakeTally& other);
  std::uint64_t count(PointStatus status) const { return points[int(status)]; }
  CameraTally all_cameras() const;
};

[[nodiscard]] TakeTally tally_points(const Take& take, const LabelledPoints& points,
                                     const Triangulation& fit);

}  // namespace recto
