#include "pipeline/planes/plan_unmarked.hpp"

#include <fmt/core.h>
#include <tbb/parallel_for.h>

#include "host/base/stop.hpp"
#include "pipeline/planes/alignment.hpp"
#include "pipeline/planes/photo_report.hpp"
#include "pipeline/planes/shapes.hpp"
#include "pipeline/planes/targets.hpp"
#include "pipeline/planes/view_item.hpp"

namespace recto {
namespace {

bool is_unmarked(const Photo& photo) {
  return !photo.failure && !photo.camera && photo.marks.empty();
}

bool tracks(const PhotoState& job) {
  return job.settings.placing.align && job.settings.placing.align->track;
}

[[noreturn]] void refuse_reference(const PhotoState& job, const std::optional<std::string>& why) {
  throw Error(job.settings.placing.align.value().table.location("reference"),
              fmt::format("the reference {} is not placed by its marks", job.reference->name),
              why.value_or("Mark at least four control points of a plane in it."));
}

std::vector<LatePlacer> aligning_placers(const std::shared_ptr<const PhotoState>& job) {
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

PlannedItem shape_item(const Photo& photo, const PhotoState& job) {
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

LatePlacer shape_aligning_placer(const std::shared_ptr<const PhotoState>& job) {
  if (const auto failure = shape_item(*job->reference, *job).failure)
    refuse_reference(*job, failure);
  const auto shape = std::make_shared<const ShapeView>(*job->reference, *job);
  return aligning_placer({shape->placed->view, shape->placed->layout.value(), shape->survey, shape},
                         job);
}

}  // namespace

std::vector<const Photo*> plan_unmarked(const std::shared_ptr<const PhotoState>& job, Plan& plan) {
  std::vector<LatePlacer> placers;
  if (const std::optional<TargetSettings>& target = job->settings.placing.target) {
    for (const PlaneSurface& plane : job->planes)
      placers.push_back(target_placer(*target, plane, job));
  } else if (job->reference != nullptr && !job->planes.empty()) {
    placers = aligning_placers(job);
  }
  std::vector<const Photo*> photos;
  for (const Photo& photo : job->photos) {
    if (is_unmarked(photo) && !placers.empty()) photos.push_back(&photo);
  }
  if (photos.empty()) return photos;
  for (const PlaneSurface& plane : job->planes) {
    if (!plane.settings.mosaic) continue;
    throw Error(plane.settings.table.location("mosaic"),
                "photos that are placed by alignment cannot join a mosaic",
                "Remove `mosaic` to get an image of each, or give them marks or known cameras.");
  }
  for (LatePlacer& placer : placers) plan_late_items(std::move(placer), photos, plan);
  return photos;
}

void plan_shapes(const std::shared_ptr<const PhotoState>& job, Plan& plan) {
  const bool places_later = tracks(*job) || job->settings.placing.shape.value().is_rectangle;
  std::vector<const Photo*> now, later;
  for (const Photo& photo : job->photos)
    (places_later && is_unmarked(photo) ? later : now).push_back(&photo);

  const std::size_t first = plan.items.size();
  plan.items.resize(first + now.size());
  tbb::parallel_for(std::size_t{0}, now.size(), [&](std::size_t i) {
    throw_if_stopped();
    plan.items[first + i] = shape_item(*now[i], *job);
  });
  if (later.empty()) return;
  plan_late_items(tracks(*job) ? shape_aligning_placer(job) : outline_placer(job), later, plan);
}

}  // namespace recto
