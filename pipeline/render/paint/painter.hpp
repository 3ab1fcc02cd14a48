// Gives each texel its colour from one photo. No texel is a mixture, so nothing is seen twice.
#pragma once

#include <span>
#include <vector>

#include "pipeline/render/paint/site_survey.hpp"

namespace recto {

struct Paint {
  int photo = -1;  // -1 where none shows the texel.
  Eigen::Array3f colour = Eigen::Array3f::Zero();
  float resolution = 0;
};

struct Painter {
  const PhotoLookup& lookup;
  const SiteSurvey& survey;
  // Of each photo, where the sites say nothing. Empty if no gains apply at all.
  std::vector<Eigen::Array3f> gains;

  // A texel takes the photo that the sites around it chose. Where that one does not see it
  // clearly, it takes the best that does. A copy that is drawn on there comes before them all.
  // In an orthophoto, a small hole shows what the photos see of a lid over it.
  [[nodiscard]] std::vector<Paint> paint(std::span<const Texel> texels) const;

  [[nodiscard]] std::vector<Paint> paint_probes() const;
};

}  // namespace recto
