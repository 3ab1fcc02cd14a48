// Photos that can be placed only once they are decoded. That is part of their item's work, so it is
// shared out, journalled and resumed with it.
#pragma once

#include <functional>
#include <memory>
#include <span>

#include "host/base/fingerprint.hpp"
#include "pipeline/photos/photo.hpp"
#include "pipeline/render/render_task.hpp"

namespace recto {

[[nodiscard]] Image upright_pixels_of(const Photo& photo);

// The detectors' errors name no file.
[[nodiscard]] Error naming(const Photo& photo, const Error& error);

// The peak memory of decoding such a photo and searching it.
[[nodiscard]] std::uint64_t placing_bytes(const PhotoInfo& info);

// One way of placing photos on one surface.
struct LatePlacer {
  std::string surface;
  std::shared_ptr<const ImageSettings> image;
  Fingerprint inputs;             // All that a placing depends on, but for the photo.
  std::optional<ImageGrid> grid;  // Where it is known beforehand.
  std::uint64_t least_bytes = 0;  // That it needs, whatever the photo's size.
  double seconds_a_megapixel = 0;
  // The item as it would have been planned. It owns whatever it refers to.
  std::function<PlannedItem(const Photo&)> place;
};

// `photos` must live as long as the placer does.
void plan_late_items(LatePlacer placer, std::span<const Photo* const> photos, Plan& plan);

}  // namespace recto
