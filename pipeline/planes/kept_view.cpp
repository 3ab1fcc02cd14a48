#include "pipeline/planes/kept_view.hpp"

#include <unordered_map>

#include "host/base/hash_index.hpp"
#include "host/base/parallel.hpp"
#include "host/base/stop.hpp"
#include "pipeline/planes/attitude_verdict.hpp"
#include "pipeline/planes/surface_layout.hpp"

namespace recto {
namespace {

void fit_one_camera(const std::vector<KeptView*>& views, LensPolicy policy, const Survey& survey) {
  const auto marked = [&](std::size_t i) {
    return marked_view(*views[i]->photo, *views[i]->surface, survey);
  };
  std::unordered_set<int> check_points;
  // Copied marks are one piece of evidence, however many photos have them.
  std::vector<std::uint32_t> places = first_alike(views.size(), [&](std::size_t i) {
    const SurfaceView view = marked(i);
    for (const PlaneMatch& match : view.checks) check_points.insert(match.point);
    Fingerprint marks;
    for (const auto& [on_plane, in_photo, point, off_plane] : view.control) {
      marks.add(point).add(on_plane.x()).add(on_plane.y()).add(in_photo.x()).add(in_photo.y());
    }
    return std::to_string(marks.value());
  });
  std::vector<std::uint32_t> distinct;
  for (std::size_t i = 0; i < places.size(); ++i) {
    if (places[i] == i) distinct.push_back(i);
    places[i] = places[i] == i ? distinct.size() - 1 : places[places[i]];
  }
  const PhotoHeader& info = views[0]->photo->info;
  const std::vector<ScreenedView> screened = screen_with_unknown_lens(
      {distinct.size(), [&](std::size_t i) { return marked(distinct[i]).control; }, info.width,
       info.height},
      policy, check_points);
  for_each_in_parallel(int(views.size()), [&](int i) {
    throw_if_stopped();
    views[i]->fit_with(screened[places[i]], survey);
  });
}

}  // namespace

KeptView::KeptView(SurfaceView view)
    : photo(view.photo),
      surface(view.surface),
      fellows(view.fellows),
      known_camera_(view.known_camera) {
  failure = std::exchange(view.failure, {});
  sum_up(view);
  whole_ = std::move(view);
}

SurfaceView KeptView::whole(const Survey& survey) const {
  SurfaceView view = whole_ ? *whole_ : marked_view(*photo, *surface, survey);
  view.failure = failure;
  view.fellows = fellows;
  view.known_camera = known_camera_;
  if (whole_ || (!lens_ && known_camera_ == nullptr)) return view;
  Blunders blunders = blunders_ ? *blunders_ : Blunders{.noise_px = noise_px_};
  view.fit = lens_ ? fit_screened(view.control, std::move(blunders), *lens_)
                   : fit_screened(view.control, std::move(blunders), known_camera_->lens);
  return view;
}

const LensEstimate* KeptView::lens_estimate() const {
  if (whole_) return whole_->fit.lens_estimate.get();
  return lens_ ? lens_->estimate.get() : nullptr;
}

void KeptView::fit_with(const KnownLenses& lenses, const Survey& survey) try {
  const SurfaceView view = marked_view(*photo, *surface, survey);
  const Camera& camera = lenses.for_photo(*photo);
  const Blunders blunders = find_blunders(view.control, camera.lens, {.noise_px = view.usual_px()});
  known_camera_ = &camera;
  keep(blunders, survey);
} catch (const Error& error) {
  failure = error.what();
}

void KeptView::fit_with(const ScreenedView& screened, const Survey& survey) {
  lens_ = screened.lens;
  keep(screened.blunders, survey);
}

void KeptView::keep(const Blunders& blunders, const Survey& survey) {
  const auto& [left_out, suspects, exchanged, noise_px] = blunders;
  if (!left_out.empty() || !suspects.empty() || exchanged) blunders_ = blunders;
  noise_px_ = noise_px;
  sum_up(whole(survey));
}

void KeptView::sum_up(const SurfaceView& view) {
  is_fitted_ = view.fit.homography.has_value();
  if (!is_fitted_) return;
  sees_front_ = view.sees_front();
  if (failure) return;
  roll_ = roll_of(view);
  resolved_ = resolved_size(view);
}

void fit_views(std::span<KeptView> views, const KnownLenses* lenses, LensPolicy policy,
               const Survey& survey) {
  if (lenses != nullptr) {
    for_each_in_parallel(int(views.size()), [&](int i) {
      throw_if_stopped();
      views[i].fit_with(*lenses, survey);
    });
  } else {
    std::vector<std::vector<KeptView*>> groups;
    std::unordered_map<std::string, std::size_t> group_of_camera;
    for (KeptView& view : views) {
      const auto [group, is_new] =
          group_of_camera.try_emplace(camera_key(view.photo->info), groups.size());
      (is_new ? groups.emplace_back() : groups[group->second]).push_back(&view);
    }
    for_each_in_parallel(int(groups.size()),
                         [&](int i) { fit_one_camera(groups[i], policy, survey); });
  }
  compare_attitudes(views);
}

}  // namespace recto
