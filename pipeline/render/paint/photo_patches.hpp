// Small pieces of a surface as each photo shows them, for comparing photos.
#pragma once

#include "host/radiometry/patch_shift.hpp"
#include "pipeline/render/paint/site_survey.hpp"

namespace recto {

// A texel amid the site, in the mean plane around it: one face of a scanned mesh may lean any way.
// Its steps are perpendicular and of length 1.
[[nodiscard]] Texel patch_centre(const SiteSurvey& survey, int site);

struct PatchSearch {
  float step = 1;  // The length of a pixel on the surface.
  int reach_across_px = 0, reach_down_px = 0;
};

// Where the `other` photo puts the detail that the `own` one has at the centre, in pixels along the
// centre's steps. Nothing if the own photo does not show all of the patch, or shows it blank.
[[nodiscard]] std::optional<PatchShift> find_patch(const PhotoLookup& lookup, const Texel& centre,
                                                   int own, int other, const PatchSearch& search);

inline constexpr int patch_side_px = 24;

}  // namespace recto
