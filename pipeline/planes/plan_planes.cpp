#include "pipeline/planes/plan_planes.hpp"

#include <fmt/core.h>

#include "host/base/parallel.hpp"
#include "host/base/stop.hpp"
#include "pipeline/planes/alignment.hpp"
#include "pipeline/planes/photo_report.hpp"
#include "pipeline/planes/shapes.hpp"
#include "pipeline/planes/targets.hpp"
#include "pipeline/planes/view_item.hpp"

namespace recto {
namespace {

bool tracks(const OrientedPhotos& job) {
  return job.settings.placing.align && job.settings.placing.align->track;
}

[[noreturn]] void refuse_reference(const OrientedPhotos& job,
                                   const std::optional<std::string>& why) {
  throw Error(job.settings.placing.align.value().place.location("reference"),
              fmt::format("the reference {} is not placed by its marks", job.reference->name),
              why.value_or("Mark at least four control points of a plane in it."));
}

std::vector<LatePlacer> aligning_placers(const std::shared_ptr<const OrientedPhotos>& job) {
  std::vector<LatePlacer> placers;
  std::optional<std::string> why_none = job->reference->failure;
  for (const SurfaceView& view : job->views) {
    if (view.photo != job->reference || view.posed_middle) continue;
    const std::optional<SurfaceLayout>& layout = job->layout_of(view);
    if (view.failure || !layout) {
      why_none = view.failure;
    } else if (tracks(*job)) {
      placers.push_back(aligning_placer({view, *layout, job->survey}, job));
    } else {
      return {};
    }
  }
  if (placers.empty()) refuse_reference(*job, why_none);
  return placers;
}

PlannedItem shape_item(const Photo& photo, const OrientedPhotos& job) {
  std::optional<std::string> failure = photo.failure;
  try {
    if (!failure) {
      const ShapeView shape(photo, job);
      return plan_view(shape.placed->view, shape.placed->layout, shape.survey, job.image);
    }
  } catch (const Error& error) {
    failure = error.what();
  }
  PlannedItem item = photo_item(photo, job.planes[0].settings.name);
  item.failure = failure;
  return item;
}

LatePlacer shape_aligning_placer(const std::shared_ptr<const OrientedPhotos>& job) {
  if (const auto failure = shape_item(*job->reference, *job).failure)
    refuse_reference(*job, failure);
  const auto shape = std::make_shared<const ShapeView>(*job->reference, *job);
  return aligning_placer({shape->placed->view, shape->placed->layout.value(), shape->survey, shape},
                         job);
}

void plan_unmarked(const std::shared_ptr<const OrientedPhotos>& job, Plan& plan) {
  std::vector<LatePlacer> placers;
  if (const std::optional<TargetSettings>& target = job->settings.placing.target) {
    for (const PlaneSurface& plane : job->planes)
      placers.push_back(target_placer(*target, plane, job));
  } else if (job->reference != nullptr && !job->planes.empty()) {
    placers = aligning_placers(job);
  }
  std::vector<const Photo*> photos;
  for (const Photo& photo : job->photos) {
    if (photo.is_unmarked() && !placers.empty()) photos.push_back(&photo);
  }
  if (photos.empty() || aligns_while_planning(job->settings)) return;
  for (LatePlacer& placer : placers) plan_late_items(std::move(placer), photos, plan);
}

void plan_shapes(const std::shared_ptr<const OrientedPhotos>& job, Plan& plan) {
  const bool places_later = tracks(*job) || job->settings.placing.shape.value().is_rectangle;
  std::vector<const Photo*> now, later;
  for (const Photo& photo : job->photos)
    (places_later && photo.is_unmarked() ? later : now).push_back(&photo);

  plan.items.resize(now.size());
  for_each_in_parallel(int(now.size()), [&](int i) {
    throw_if_stopped();
    plan.items[i] = shape_item(*now[i], *job);
  });
  if (later.empty()) return;
  plan_late_items(tracks(*job) ? shape_aligning_placer(job) : outline_placer(job), later, plan);
}

}  // namespace

void plan_planes(const std::shared_ptr<const OrientedPhotos>& job, Plan& plan) {
  if (job->settings.placing.shape) return plan_shapes(job, plan);
  plan.items.resize(job->views.size());
  for_each_in_parallel(int(job->views.size()), [&](int i) {
    throw_if_stopped();
    const SurfaceView& view = job->views[i];
    plan.items[i] = plan_view(view, job->layout_of(view), job->survey, job->image);
  });
  plan_unmarked(job, plan);
  report_surfaces(job->planes, job->layouts, job->survey, plan);
  report_lenses(job->views, plan);
}

std::set<std::string> photos_with_items(const Plan& plan) {
  std::set<std::string> names;
  for (const PlannedItem& item : plan.items) {
    if (const auto* result = item.findings.result.get<PhotoResult>()) names.insert(result->photo);
  }
  return names;
}

void plan_unusable_photos(const OrientedPhotos& job, Plan& plan) {
  if (job.unusable.empty()) return;
  const std::set<std::string> used = photos_with_items(plan);
  std::unordered_set<std::string> taken;
  for (const PlannedItem& item : plan.items) taken.insert(item.name);
  for (const auto& [photo, item] : job.unusable) {
    if (used.contains(photo->name)) continue;
    // A folder of photos may be called like a surface.
    std::string& name = plan.items.emplace_back(item).name;
    while (!taken.insert(name).second) name.insert(0, "./");
  }
}

}  // namespace recto
