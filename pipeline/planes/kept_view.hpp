// A view as planning keeps it. One that is fitted to its photo's marks keeps only its blunders and
// its lens, and is fitted again whenever it is needed whole.
#pragma once

#include <span>

#include "host/base/boxed.hpp"
#include "host/geometry/attitude.hpp"
#include "host/geometry/plane_screening.hpp"
#include "pipeline/planes/surface_view.hpp"

namespace recto {

class KeptView {
 public:
  // By the photo's marks. It has no fit until it is given a lens.
  KeptView(const Photo& of, const PlaneSurface& on) : photo(&of), surface(&on) {}
  // One that was placed in any other way is held whole.
  explicit KeptView(SurfaceView view);

  void fit_with(const KnownLenses& lenses, const Survey& survey);
  void fit_with(const ScreenedView& screened, const Survey& survey);

  [[nodiscard]] SurfaceView whole(const Survey& survey) const;

  bool is_usable() const { return is_fitted_ && !failure; }
  bool is_posed() const { return whole_ && whole_->posed_middle; }
  const Camera* known_camera() const { return known_camera_; }
  const LensEstimate* lens_estimate() const;

  // These need a fit.
  bool sees_front() const { return sees_front_; }
  Roll roll() const { return roll_; }
  double resolved() const { return resolved_; }  // Its resolved_size().

  const Photo* photo;
  const PlaneSurface* surface;
  Boxed<std::string> failure;
  std::optional<FellowViews> fellows;

 private:
  void keep(const Blunders& blunders, const Survey& survey);
  void sum_up(const SurfaceView& view);

  Boxed<SurfaceView> whole_;
  const Camera* known_camera_ = nullptr;
  std::shared_ptr<const SharedLens> lens_;
  Boxed<Blunders> blunders_;  // Only if they name a mark.
  double noise_px_ = 0, resolved_ = 0;
  Roll roll_ = Roll::unknown;
  bool is_fitted_ = false, sees_front_ = false;
};

// Without known `lenses`, photos from the same camera at the same zoom share an estimated one. A
// view that has no lens among the known ones gets a failure.
void fit_views(std::span<KeptView> views, const KnownLenses* lenses, LensPolicy policy,
               const Survey& survey);

}  // namespace recto
