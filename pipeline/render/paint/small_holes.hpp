// The small holes of an orthophoto. A mesh that was made from photos has spikes, pits and folds
// that the object lacks. The view looks into them, but their faces are turned away from every photo
// or hidden by their neighbours, although the photos show that part of the object well.
#pragma once

#include <optional>

#include "pipeline/render/paint/site_survey.hpp"

namespace recto {

class SmallHoles {
 public:
  // The median stays on the wall where part of the rim is something that stands before it. The
  // foremost serves where most of the rim lies down in the pit.
  enum class RimDepth { median, foremost };

  // The survey is of an orthophoto.
  SmallHoles(const SiteSurvey& survey, const ChartShape& chart);

  // For a texel that no photo sees: the texel on a lid over its hole, at a depth of the rim.
  // There is none if the hole is large, is deep, or borders on another surface.
  [[nodiscard]] std::optional<Texel> lid_over(const Texel& texel, RimDepth depth) const;

  // How far the rim may stand before a lid without hiding it.
  float roughness() const;

 private:
  const SiteSurvey& survey_;
  Eigen::Vector3f direction_;
  int reach_;           // From any texel of a small hole to its rim, in probes.
  float reach_length_;  // The same in the job's units.
};

}  // namespace recto
