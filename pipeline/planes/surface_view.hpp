// One plane as one photo sees it: the unit that is fitted, judged and turned into an item.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "host/geometry/plane_fitting.hpp"
#include "pipeline/photos/known_lenses.hpp"
#include "pipeline/photos/photo.hpp"
#include "pipeline/photos/photo_camera.hpp"
#include "pipeline/planes/plane_surface.hpp"

namespace recto {

// Of a plane without a survey, whose marks are made to fit.
struct TapedAccuracy {
  std::optional<double> error_units;
  ReliabilityResult tested;
};

// How the views of one surface lie in their photos.
struct FellowViews {
  int upright = 0, upside_down = 0;  // Of those that see it from the same side as this one.
  int upright_opposite = 0;
};

struct SurfaceView {
  const Photo* photo = nullptr;
  const PlaneSurface* surface = nullptr;
  std::vector<PlaneMatch> control, checks;
  std::vector<PlaneMatch> strays;  // Control points that are off the plane.
  const Camera* known_camera = nullptr;
  PlaneFit fit;
  std::optional<std::string> failure;
  // Set where a known pose gives the mapping, and no mark enters it: the middle of what it shows.
  std::optional<Eigen::Vector2d> posed_middle;
  PlacingResult placing;
  std::optional<TapedAccuracy> taped;
  std::optional<FellowViews> fellows;  // Set once all views are fitted.

  // Not found in the photo, so they may be in another grid.
  bool has_typed_marks() const { return placing.placed_by == PlacedBy::marks; }
  bool has_enough_marks() const { return control.size() + strays.size() >= 4; }
  double usual_px() const { return usual_noise_px(photo->info.width, photo->info.height); }
  std::vector<PlaneMatch> used() const { return matches_without(control, fit.blunders.left_out); }

  // These need a fit.
  const HomographyFit& homography() const;
  const Camera& mapping() const { return homography().view.camera; }
  bool sees_front() const { return mapping().shows_front() != photo->frame().is_mirrored(); }
  Eigen::Vector2d residual_px(const PlaneMatch& match) const {
    return mapping().project(match.on_plane).px - match.in_photo;
  }
};

// With the photo's marks on that plane, and no fit.
[[nodiscard]] SurfaceView marked_view(const Photo& photo, const PlaneSurface& surface,
                                      const Survey& survey);

class ViewFinder {
 public:
  ViewFinder(std::span<const PlaneSurface> surfaces, const Survey& survey);
  // One for each plane that the photo has any mark on, in the job's order.
  [[nodiscard]] std::vector<SurfaceView> views_of(const Photo& photo) const;

 private:
  const Survey& survey_;
  std::vector<std::vector<const PlaneSurface*>> surfaces_of_point_;
};

}  // namespace recto
