#include "pipeline/planes/surface_view.hpp"

#include <algorithm>
#include <stdexcept>

#include "host/base/fingerprint.hpp"
#include "host/base/parallel.hpp"
#include "host/base/stop.hpp"
#include "pipeline/planes/attitude_verdict.hpp"
#include "pipeline/planes/fit_verdict.hpp"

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

void fit_one_camera(const std::vector<SurfaceView*>& views, LensPolicy policy) {
  LensGroup group{.width_px = views[0]->photo->info.width,
                  .height_px = views[0]->photo->info.height};
  std::unordered_set<int> check_points;
  // Copied marks are one piece of evidence, however many photos have them.
  std::unordered_map<std::uint64_t, std::size_t> place_of_marks;
  std::vector<std::size_t> places;
  for (const SurfaceView* view : views) {
    Fingerprint marks;
    for (const auto& [on_plane, in_photo, point, off_plane] : view->control) {
      marks.add(point).add(on_plane.x()).add(on_plane.y()).add(in_photo.x()).add(in_photo.y());
    }
    const auto [place, is_new] = place_of_marks.emplace(marks.value(), group.views.size());
    if (is_new) group.views.emplace_back(view->control);
    places.push_back(place->second);
    for (const PlaneMatch& match : view->checks) check_points.insert(match.point);
  }
  const std::vector<PlaneFit> fits = fit_with_unknown_lens(group, policy, check_points);
  for (std::size_t i = 0; i < views.size(); ++i) views[i]->fit = fits[places[i]];
}

}  // namespace

const HomographyFit& SurfaceView::homography() const {
  if (!fit.homography) throw std::logic_error("a view without a fit was asked for it");
  return *fit.homography;
}

std::vector<std::vector<SurfaceView>> views_by_photo(std::span<const Photo> photos,
                                                     std::span<const PlaneSurface> surfaces,
                                                     const Survey& survey) {
  std::vector<std::vector<const PlaneSurface*>> surfaces_of_point(survey.ids.size());
  for (const PlaneSurface& surface : surfaces) {
    for (const auto& [point, role] : surface.roles) surfaces_of_point[point].push_back(&surface);
  }
  std::vector<std::vector<SurfaceView>> views(photos.size());
  for (std::size_t i = 0; i < photos.size(); ++i) {
    for (const PhotoMark& mark : photos[i].marks) {
      for (const PlaneSurface* surface : surfaces_of_point[mark.point]) {
        auto view = std::ranges::lower_bound(views[i], surface, {}, &SurfaceView::surface);
        if (view == views[i].end() || view->surface != surface) {
          view = views[i].insert(view, {&photos[i], surface});
        }
        add_match(*view, mark, survey);
      }
    }
  }
  return views;
}

void fit_views(std::span<SurfaceView> views, const KnownLenses* lenses, LensPolicy policy,
               const Survey& survey) {
  std::vector<std::vector<SurfaceView*>> groups;
  std::map<std::string, std::size_t> group_of_camera;
  for (SurfaceView& view : views) {
    const std::size_t group =
        lenses != nullptr
            ? groups.size()
            : group_of_camera.emplace(camera_key(view.photo->info), groups.size()).first->second;
    (group == groups.size() ? groups.emplace_back() : groups[group]).push_back(&view);
  }
  for_each_in_parallel(int(groups.size()), [&](int i) {
    throw_if_stopped();
    if (lenses == nullptr) return fit_one_camera(groups[i], policy);
    SurfaceView& view = *groups[i][0];
    try {
      view.known_camera = &lenses->for_photo(*view.photo);
      view.fit = fit_with_known_lens(view.control, view.known_camera->lens, view.usual_px());
    } catch (const Error& error) {
      view.failure = error.what();
    }
  });
  compare_attitudes(views);
  for (SurfaceView& view : views) {
    if (!view.failure) view.failure = fit_failure(view, survey);
  }
}

}  // namespace recto
