// The lens that any number of photos share, as rich as their marks support.
#pragma once

#include <optional>
#include <vector>

#include "host/geometry/adjustment.hpp"

namespace recto {

enum class LensPolicy {
  none,
  automatic,  // An estimate is kept only where it predicts left-out points better than none does.
  estimate,
};

struct LensTrial {
  LensModel model = LensModel::none;
  double left_out_rms_px = 0;  // Of each point's marks, as predicted without that point.
};

struct LensChoice {
  LensModel model = LensModel::none;
  std::optional<Fit> fit;         // With that model. Nothing if none could be fitted.
  std::vector<LensTrial> trials;  // From the simplest upwards.
  double reach = 0;               // The normalised radius of the outermost mark.
};

// For homographies or for posed cameras, whose marks are free of blunders. A richer model is kept
// only where it predicts points better that it was fitted without.
[[nodiscard]] LensChoice choose_lens(std::vector<MarkedPhoto> photos, int width_px, int height_px,
                                     LensPolicy policy);

// Of the photos of planes.
struct LensEstimate {
  LensPolicy policy = LensPolicy::none;
  LensModel model = LensModel::none;
  Lens<double> lens;              // The default for `none`; otherwise with its fold limit.
  std::vector<LensTrial> trials;  // From `none` upwards. Empty if no mark could be spared.
  int views = 0, marks = 0;       // That took part.
  double reach = 0;
  bool from_lines = false;  // Its trials then hold the marks' distances from their lines.
};

// Each view is the marks of one plane in one photo, free of blunders. Views of four marks say
// nothing of the lens, and of a great many views an even sample is enough.
[[nodiscard]] LensEstimate estimate_lens(const std::vector<std::vector<PlaneMatch>>& views,
                                         int width_px, int height_px, LensPolicy policy);

}  // namespace recto
