// How far the details of a picture lie from their true place, from the photos that overlap there.
//
// A detail that stands h before the surface lands h * t from its place, where t is the slope of the
// photo's ray. So two photos' parallax gives h, and with it the displacement in the chosen one. Of
// what parallax does not explain, each photo is given half.
#pragma once

#include <vector>

#include "pipeline/render/paint/site_survey.hpp"

namespace recto {

struct DisplacementSample {
  int tried = 0;   // Places, spread evenly over where photos overlap.
  int unlike = 0;  // Those with a detail that no other photo has anywhere near.
  int matched = 0;
  std::vector<float> lengths;  // A sample that stands for all the places.
};

struct Displacements {
  DisplacementSample whole;
  // A plane's default margin is expected to show the ground, the sky or the next building.
  DisplacementSample without_margins;
};

// `resolved` is the length that a photo's pixel typically covers.
[[nodiscard]] Displacements measure_displacements(const SiteSurvey& survey,
                                                  const PhotoLookup& lookup, double resolved);

}  // namespace recto
