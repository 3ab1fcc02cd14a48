// Two cameras' views of a take, and how far their rays miss each other.
//
// A residual is Sampson's distance in pixels, with the sign of the side on which the rays pass. It
// needs no third camera and no 3D point, so a fault of one camera shows only in its own pairs.
#pragma once

#include <cmath>
#include <map>
#include <memory>

#include "host/markers/misfit/footage.hpp"
#include "host/markers/rig.hpp"

namespace recto {

// A residual below this does no harm, whatever its cause.
inline constexpr double harmless_residual_px = 0.75;
// Of the image's diagonal. The pairs of real keypoints miss by up to half of this.
inline constexpr double plausible_residual_share = 0.01;

struct ViewRay {
  std::uint32_t marker;
  float x_px, y_px, u, v, pixel_area;  // See EpipolarSearch.
};

// In the order of the markers.
using RayView = std::vector<ViewRay>;

[[nodiscard]] double signed_residual_px(const Eigen::Matrix3d& fundamental, const ViewRay& first,
                                        const ViewRay& second);
// The same for rays (u, v, 1) in doubles, which a fit can nudge.
[[nodiscard]] double signed_residual_px(const Eigen::Matrix3d& fundamental,
                                        const Eigen::Vector3d& first, double first_pixel_area,
                                        const Eigen::Vector3d& second, double second_pixel_area);

// The observations that are filed under one camera, read in one way.
class CameraViews {
 public:
  CameraViews(const Footage& footage, const Rig& rig, int filed_under, CameraReading reading);

  const Footage& footage() const { return *footage_; }
  const CameraReading& reading() const { return reading_; }
  const RigCamera& camera() const { return *camera_; }
  const FrameSpan& span() const { return footage_->spans[filed_under_]; }
  // The image's diagonal, or a guess from its dots where the calibration has none.
  double diagonal_px() const;

  const RayView& at_anchor(std::size_t anchor) const { return at_anchors_[anchor]; }
  // `lag` frames later, interpolated between frames. Valid until the next call.
  const RayView& at(std::int64_t frame, double lag = 0) const;
  void forget_frames() const { frames_.clear(), kept_rays_ = 0; }

 private:
  ViewRay ray_of(const MarkedDot& dot) const;
  RayView read(std::int64_t frame) const;
  const RayView& whole_frame(std::int64_t frame) const;

  const Footage* footage_;
  int filed_under_;
  CameraReading reading_;
  const RigCamera* camera_;
  Eigen::Matrix3d read_from_given_;
  std::vector<RayView> at_anchors_;
  mutable std::map<std::int64_t, RayView> frames_;
  mutable std::size_t kept_rays_ = 0;
  mutable RayView between_;
};

// Anchors take turns: a cause is found on one half, and must then hold on the other.
enum class Half { finding, held_out, both };

[[nodiscard]] inline bool is_in(Half half, std::size_t anchor) {
  return half == Half::both || (anchor % 2 == 0) == (half == Half::finding);
}

// For each anchor, the logarithm of its median residual in pixels, or NaN.
using LogResiduals = std::vector<double>;

// The geometric mean, which heeds a spoiled stretch by its length. NaN if no anchor has a residual.
[[nodiscard]] double typical_px(std::span<const double> residuals, Half half = Half::both);

// Of the median length. It reorders `residuals_px`, and is NaN if there are none.
[[nodiscard]] double log_median(std::span<double> residuals_px);

struct RayMatch {
  ViewRay first, second;
  std::size_t anchor;
};

struct ViewPair {
  const CameraViews &first, &second;
  Eigen::Matrix3d fundamental;

  ViewPair(const CameraViews& one, const CameraViews& other);

  const Footage& footage() const { return first.footage(); }
  std::size_t anchor_count() const { return footage().anchors.size(); }
  double plausible_px() const;

  // Each ray is paired with that of its marker, or if unlabelled with the one that misses it least.
  // `offset_px` is taken from every residual.
  double log_residual(std::span<const ViewRay> one, std::span<const ViewRay> other,
                      double offset_px = 0) const;
  LogResiduals log_residuals(double offset_px = 0) const;
  std::vector<RayMatch> matches(double offset_px = 0) const;
};

}  // namespace recto
