// From a job's photo tables to its work items: one for each photo on each plane.
#pragma once

#include <functional>
#include <set>

#include "pipeline/planes/surface_layout.hpp"

namespace recto {

// All that is known once the planes have their items.
struct PlacedPhotos {
  const PhotoSettings& settings;
  std::shared_ptr<const ImageSettings> image;
  const Survey& survey;
  const KnownLenses* lenses;  // Null if they are to be estimated.
  std::span<const Photo> photos;
  std::span<const PlaneSurface> planes;
  std::span<const std::optional<SurfaceLayout>> layouts;  // For each plane.
  std::span<const SurfaceView> views;
  std::size_t first_item;  // The views' items follow one another from here.
};

// Plans what is made from several photos, and gives the items of a mosaic's photos their work.
// Returns the photos to which it gave an item.
using ModelPlanner = std::function<std::set<const Photo*>(const Job&, const PlacedPhotos&, Plan&)>;

// Does nothing for a job without photo tables, and throws if the job is wrong. Trouble with one
// photo becomes an item with a failure.
void plan_photos(const Job& job, Plan& plan, const ModelPlanner& plan_models = {});

}  // namespace recto
