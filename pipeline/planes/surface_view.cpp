#include "pipeline/planes/surface_view.hpp"

#include <algorithm>
#include <set>
#include <stdexcept>

namespace recto {
namespace {

void add_match(SurfaceView& view, const PhotoMark& mark, const Survey& survey) {
  const PlaneSurface& surface = *view.surface;
  const Eigen::Vector3d& position = survey.positions[mark.point];
  const PlaneMatch match{surface.plane().to_plane(position), mark.px, mark.point,
                         surface.plane().distance(position)};
  if (surface.roles.at(mark.point) == PointRole::check) {
    // What stands out of a plane with a relief tests that, and not the photo's homography.
    if (!surface.settings.relief ||
        std::abs(match.off_plane) <= 3 * surface.roughness + 1e-3 * surface.mean.extent)
      view.checks.push_back(match);
  } else if (std::ranges::binary_search(surface.mean.strays, mark.point)) {
    view.strays.push_back(match);
  } else {
    view.control.push_back(match);
  }
}

}  // namespace

const HomographyFit& SurfaceView::homography() const {
  if (!fit.homography) throw std::logic_error("a view without a fit was asked for it");
  return *fit.homography;
}

SurfaceView marked_view(const Photo& photo, const PlaneSurface& surface, const Survey& survey) {
  SurfaceView view{&photo, &surface};
  view.control.reserve(photo.marks.size());
  for (const PhotoMark& mark : photo.marks) {
    if (surface.roles.contains(mark.point)) add_match(view, mark, survey);
  }
  return view;
}

ViewFinder::ViewFinder(std::span<const PlaneSurface> surfaces, const Survey& survey)
    : survey_(survey), surfaces_of_point_(survey.ids.size()) {
  for (const PlaneSurface& surface : surfaces) {
    for (const auto& [point, role] : surface.roles) surfaces_of_point_[point].push_back(&surface);
  }
}

std::vector<SurfaceView> ViewFinder::views_of(const Photo& photo) const {
  std::set<const PlaneSurface*> surfaces;
  for (const PhotoMark& mark : photo.marks)
    surfaces.insert(surfaces_of_point_[mark.point].begin(), surfaces_of_point_[mark.point].end());
  std::vector<SurfaceView> views;
  for (const PlaneSurface* surface : surfaces)
    views.push_back(marked_view(photo, *surface, survey_));
  return views;
}

}  // namespace recto
