// The job's geometry as lines, to compare with a photo or a result.
#pragma once

#include "host/io/mesh/mesh_file.hpp"
#include "studio/fitting.hpp"
#include "studio/http.hpp"

namespace recto::studio {

// The edges of all surfaces, as x, y, x, y in the photo's stored grid for each piece that no
// surface hides.
[[nodiscard]] Reply lines_over_photo(const Fitting& fitting, const Camera& camera);

// The outlines and creases of the surfaces, and the lines of the views' overlays.
[[nodiscard]] std::vector<Polyline> lines_of_job(const Fitting& fitting, const DrawingSite& site);

}  // namespace recto::studio
