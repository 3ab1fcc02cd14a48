// From what the photos show to how they are combined: votes, choices and equalisation.
#pragma once

#include "pipeline/render/paint/painter.hpp"

namespace recto {

// Sets the sites' choices and gains, and the lookup's curves. `profile` is that of the photos'
// pixels, into which a reference image is converted.
[[nodiscard]] Painter decide_blending(SiteSurvey& survey, PhotoLookup& lookup,
                                      const std::string& profile,
                                      const std::filesystem::path& scratch_folder);

}  // namespace recto
