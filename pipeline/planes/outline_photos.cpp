#include "pipeline/planes/outline_photos.hpp"

#include <fmt/core.h>

#include "host/base/text.hpp"
#include "pipeline/photos/photo_names.hpp"

namespace recto {
namespace {

// A name that fits no photo is refused when the outline is read.
std::vector<int> photos_drawn_on(const PlaneSurface& plane, PhotoIndex& index) {
  std::vector<int> photos;
  for (const OutlineSettings& outline : plane.settings.outlines) {
    if (!outline.drawn) continue;
    if (const auto found = index.find(composed(outline.drawn->photo)); found.size() == 1)
      photos.push_back(found[0]);
  }
  return photos;
}

}  // namespace

std::set<const Photo*> outline_photos(const OrientedPhotos& state) {
  PhotoIndex index(state.photos);
  std::set<const Photo*> photos;
  for (const PlaneSurface& plane : state.planes) {
    for (const int photo : photos_drawn_on(plane, index)) photos.insert(&state.photos[photo]);
  }
  return photos;
}

void fail_planes_without_outline(OrientedPhotos& state) {
  PhotoIndex index(state.photos);
  for (const PlaneSurface& plane : state.planes) {
    for (const int drawn_on : photos_drawn_on(plane, index)) {
      const Photo& photo = state.photos[drawn_on];
      if (!photo.failure) continue;
      const Error error(plane.settings.place.location(),
                        fmt::format("an outline of \"{}\" is drawn on {}, which cannot be used",
                                    plane.settings.name, photo.name),
                        "Mend that photo, or draw the outline on another.");
      for (KeptView& view : state.views) {
        if (view.surface == &plane && !view.failure) view.failure = error.what();
      }
    }
  }
}

void fail_damaged_outline_photos(OrientedPhotos& state, const UnreadablePhotos& unreadable) {
  for (Photo& photo : state.photos) {
    if (!photo.failure && unreadable.contains(photo.name))
      photo.failure = unreadable.at(photo.name);
  }
  for (KeptView& view : state.views) {
    if (view.photo->failure) view.failure = view.photo->failure;
  }
}

}  // namespace recto
