#include "pipeline/planes/lone_view.hpp"

#include "pipeline/planes/fit_verdict.hpp"

namespace recto {

LoneView::LoneView(Photo marked, const PlaneSurface& surface, const Survey& survey,
                   const OrientedPhotos& job, PlacingResult placing,
                   std::shared_ptr<const LensEstimate> lens)
    : photo(std::move(marked)), view(marked_view(photo, surface, survey)) {
  if (!view.has_enough_marks()) {
    view.fit.degeneracy = find_degeneracy(view.control);
  } else if (lens) {
    view.fit = fit_with_known_lens(view.control, lens->lens, view.usual_px());
    view.fit.lens_estimate = std::move(lens);
  } else {
    KeptView fitted(photo, surface);
    fit_views({&fitted, 1}, job.lenses.get(), job.settings.lens.policy, survey);
    view = fitted.whole(survey);
  }
  view.placing = std::move(placing);
  if (!view.failure) view.failure = fit_failure(view, survey);
  if (view.failure) return;

  Plan remarks;
  const KeptView kept(view), *const only = &kept;
  layout = lay_out_surface({&only, 1}, job.settings.control, survey, job.image->max_output_pixels,
                           remarks);
  photo.warnings.insert(photo.warnings.end(), remarks.warnings.begin(), remarks.warnings.end());
}

void add_to(Fingerprint& hash, const SurfaceSettings& surface, const OrientedPhotos& job) {
  hash.add(job.settings.lens.policy).add(surface.margin.value_or(-1));
  for (const auto& value : {surface.pixel_size, surface.tolerance, surface.tolerance_share}) {
    hash.add(value.value_or(0));
  }
  for (const OutlineSettings& outline : surface.outlines) {
    for (const std::string& id : outline.points.names) hash.add(id);
    hash.add("end");
  }
  if (job.lenses) job.lenses->add_to(hash);
}

}  // namespace recto
