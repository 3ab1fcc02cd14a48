// Carries out a take's edits in order. A run and the studio both do it with this.
#pragma once

#include "pipeline/takes/edits/anchors.hpp"

namespace recto {

struct EditOutcome {
  bool is_applied = false;  // If not, it has changed nothing.
  std::string remark;       // Why not, or what to check. Sentences, the first in lower case.
};

// `edit` is one of those that `anchors` was made for.
EditOutcome replay_edit(const TrackEdit& edit, const Anchors& anchors, TrackEditor& tracks);

}  // namespace recto
