// Names a take's tracks after a labelled trial.
#pragma once

#include "pipeline/takes/take.hpp"
#include "pipeline/takes/tracks/renaming.hpp"

namespace recto {

struct Findings;
struct LabelledTrial;

// The markers are the trial's, and then what is left of each track. That is dropped where the track
// `is_still`. Tracks that are a body's keep their names. Throws if the trial's markers are not
// found.
[[nodiscard]] Renaming label_take(const Take& take, const LabelledTrial& trial,
                                  const Tracks& tracks, const std::vector<bool>& is_still,
                                  Findings& findings);

}  // namespace recto
