#include "pipeline/planes/alignment.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <mutex>

#include "host/base/memory_limit.hpp"
#include "host/base/parallel.hpp"
#include "host/detect/registration.hpp"
#include "pipeline/json/results.hpp"
#include "pipeline/planes/fit_verdict.hpp"
#include "pipeline/planes/photo_report.hpp"
#include "pipeline/planes/view_accuracy.hpp"
#include "pipeline/planes/view_item.hpp"

namespace recto {
namespace {

constexpr double promised_px = 0.5;

// The perimeter as the reference shows it, held inside the frame.
std::vector<Eigen::Vector2d> outline_in_photo(const ReferenceView& reference) {
  constexpr int steps = 8;
  const PhotoInfo& info = reference.view.photo->info;
  const std::vector<Eigen::Vector2d>& corners = reference.layout.perimeter;
  std::vector<Eigen::Vector2d> outline;
  for (std::size_t i = 0; i < corners.size() * steps; ++i) {
    const Eigen::Vector2d &from = corners[i / steps],
                          &to = corners[(i / steps + 1) % corners.size()];
    const PhotoPoint point =
        reference.view.mapping().project(from + (to - from) * double(i % steps) / steps);
    if (!point.in_front || !point.unfolded) continue;
    outline.emplace_back(
        point.px.cwiseMax(0).cwiseMin(Eigen::Vector2d(info.width - 1, info.height - 1)));
  }
  return outline;
}

void mirror(MutableImageView pixels) {
  for (int y = 0; y < pixels.height; ++y) {
    for (int x = 0; x < pixels.width / 2; ++x) {
      std::swap_ranges(pixels.at(x, y), pixels.at(x + 1, y), pixels.at(pixels.width - 1 - x, y));
    }
  }
}

Lens<double> mirrored(Lens<double> lens, int width_px) {
  if (!lens.distorts()) return lens;
  lens.cx = width_px - 1 - lens.cx;
  lens.p2 = -lens.p2;
  lens.skew = -lens.skew;
  return lens;
}

class Aligner {
 public:
  Aligner(ReferenceView reference, const OrientedPhotos& job)
      : reference_(std::move(reference)),
        job_(&job),
        reference_error_units_(assess_view(reference_.view, &reference_.layout, reference_.survey)
                                   .error_units.value_or(0)) {}

  PlannedItem place(Photo photo) {
    return plan_view(view_of(photo), reference_.layout, reference_.survey, job_->image);
  }

  // The reference's marks are carried into the photo, which is then fitted like any other.
  SurfaceView view_of(Photo& photo) {
    SurfaceView view = reference_.view;
    view.photo = &photo;
    view.control = reference_.view.used();
    view.strays.clear();
    view.fit.blunders = {};
    const Lens<double> lens = choose_lens(view, photo);

    const Registration& matcher = registration();
    Image pixels = pixels_of(photo);
    const bool is_mirrored =
        photo.frame().is_mirrored() != reference_.view.photo->frame().is_mirrored();
    if (is_mirrored) mirror(pixels.view());
    const Alignment found =
        matcher.locate(pixels.view(), is_mirrored ? mirrored(lens, pixels.width()) : lens);
    for (auto* matches : {&view.control, &view.checks}) {
      for (PlaneMatch& match : *matches) {
        match.in_photo = found.to_photo(match.in_photo);
        if (is_mirrored) match.in_photo.x() = pixels.width() - 1 - match.in_photo.x();
      }
    }
    view.fit.homography = fit_homography(view.control, lens);
    if (!view.fit.homography) {
      view.failure = cannot_fit(view, "The reference's marks leave its view. Mark it itself.");
    }
    report(view, photo, found);
    return view;
  }

 private:
  // Built by the first photo that needs it, so a job that is up to date never reads the reference.
  const Registration& registration() {
    const std::lock_guard lock(mutex_);
    if (failure_) throw Error(*failure_);
    if (registration_) return *registration_;
    const Photo& photo = *reference_.view.photo;
    try {
      return registration_.emplace(pixels_of(photo).view(), outline_in_photo(reference_),
                                   reference_.view.mapping().lens);
    } catch (const Error& error) {
      throw Error(failure_.emplace(
          fmt::format("the reference {} cannot be followed: {}", photo.name, error.problem()),
          error.remedy()));
    }
  }

  Lens<double> choose_lens(SurfaceView& view, Photo& photo) const {
    if (job_->lenses) return (view.known_camera = &job_->lenses->for_photo(photo))->lens;
    const Lens<double>& lens = reference_.view.mapping().lens;
    const std::string camera = camera_key(reference_.view.photo->info);
    if (!lens.distorts() || camera_key(photo.info) == camera) return lens;
    photo.warnings.push_back(fmt::format(
        "its lens is not corrected: the one that was estimated is of another camera ({}).",
        camera));
    view.fit.lens_estimate =
        std::make_shared<LensEstimate>(LensEstimate{job_->settings.lens.policy});
    return {};
  }

  void report(SurfaceView& view, Photo& photo, const Alignment& found) const {
    const double error_units =
        view.fit.homography ? found.surface_sigma_px * resolved_size(view) : NAN;
    view.placing = {
        PlacedBy::alignment,
        std::make_shared<AlignmentResult>(AlignmentResult{
            reference_.view.photo->name, found.matches, found.matched_share, found.rms_px,
            found.corner_sigma_px, error_units, found.surface_sigma_px, reference_error_units_})};
    if (found.corner_sigma_px > promised_px) {
      photo.warnings.push_back(fmt::format(
          "its alignment may be {:.1f} px off at a corner: {:.0f}% of the surface was recognised.",
          found.corner_sigma_px, 100 * found.matched_share));
    }
  }

  ReferenceView reference_;
  const OrientedPhotos* job_;
  double reference_error_units_;
  std::mutex mutex_;
  std::optional<Registration> registration_;
  std::optional<Error> failure_;
};

}  // namespace

LatePlacer aligning_placer(ReferenceView reference,
                           const std::shared_ptr<const OrientedPhotos>& job) {
  const Photo& photo = *reference.view.photo;
  const Placement placement = place_view(reference.view, reference.layout);
  LatePlacer placer{.surface = reference.view.surface->settings.name,
                    .image = job->image,
                    .grid = placement.grid,
                    .least_bytes = placing_bytes(photo.info),
                    .seconds_a_megapixel = 0.04};
  Findings findings = photo_item(photo, placer.surface).findings;
  report_fit(reference.view, assess_view(reference.view, nullptr, reference.survey),
             reference.survey, findings);
  add_json_to(placer.inputs.add_file(photo.file),
              describe_element(reference.view, reference.layout, findings));
  for (const double entry : placement.mapping.homography) placer.inputs.add(entry);
  add_to(placer.inputs, placement.grid);
  add_to(placer.inputs, reference.view.surface->settings, *job);
  placer.place = [aligner = std::make_shared<Aligner>(std::move(reference), *job),
                  job](const Photo& other) { return aligner->place(other); };
  return placer;
}

bool aligns_while_planning(const PhotoSettings& settings) {
  return settings.placing.align && settings.placing.align->track &&
         settings.has_mosaics_or_models();
}

void add_aligned_views(OrientedPhotos& job, Plan& plan) {
  std::vector<Photo*> photos;
  std::uint64_t bytes = placing_bytes(job.reference->info);
  for (Photo& photo : job.photos) {
    if (!photo.is_unmarked()) continue;
    photos.push_back(&photo);
    bytes = std::max(bytes, placing_bytes(photo.info));
  }
  std::vector<SurfaceView> added;
  for (const KeptView& kept : job.views) {
    const std::optional<SurfaceLayout>& layout = job.layout_of(kept);
    if (kept.photo != job.reference || kept.is_posed() || kept.failure || !layout) continue;
    const SurfaceView view = kept.whole(job.survey);
    plan.planning.show("aligning the photos");
    Aligner aligner({view, *layout, job.survey}, job);
    const std::size_t first = added.size();
    added.resize(first + photos.size());
    for_each_in_parallel(int(photos.size()), steps_at_once(bytes, "aligning a photo"), [&](int i) {
      try {
        added[first + i] = aligner.view_of(*photos[i]);
      } catch (const Error& error) {
        added[first + i] = {.photo = photos[i],
                            .surface = view.surface,
                            .failure = naming(*photos[i], error).what()};
      }
    });
  }
  for (SurfaceView& view : added) job.views.emplace_back(std::move(view));
}

}  // namespace recto
