// How little of a photo need be decoded for one output.
#pragma once

#include <cstdint>
#include <optional>

#include "pipeline/render/render_task.hpp"

namespace recto {

struct Decoding {
  Rect window;  // All that the output needs of the photo.
  // At most one of these two is set. Otherwise the window is decoded as it is.
  int reduction = 1;
  std::optional<PlaneRequest> planes;
  std::uint64_t held_bytes = 0;
  bool shrinks = false;  // Somewhere, by enough to be filtered.
};

[[nodiscard]] Decoding choose_decoding(const RenderTask& task);

}  // namespace recto
