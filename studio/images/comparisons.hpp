// The survey's points and a user's drawing, over a finished image.
#pragma once

#include "pipeline/elements/finished_image.hpp"
#include "studio/http.hpp"
#include "studio/snapshot.hpp"

namespace recto::studio {

// The `id` and the place `at` of each surveyed point that the image shows.
[[nodiscard]] Reply points_over_image(const Snapshot& snapshot, const FinishedImage& image);

// The DXF in the request's body, as an overlay of that view would draw it: x, y, x, y for each
// piece. The header has the reader's `warnings`.
[[nodiscard]] Reply drawing_over_image(const Snapshot& snapshot, const FinishedImage& image,
                                       const Request& request);

// The same for the job's own lines.
[[nodiscard]] Reply model_over_image(const Snapshot& snapshot, const class Fitting& fitting,
                                     const FinishedImage& image, const Request& request);

}  // namespace recto::studio
