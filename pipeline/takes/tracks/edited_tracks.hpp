// The names, joins and cuts that a user has given to a take's tracks.
#pragma once

#include "pipeline/plan/work.hpp"
#include "pipeline/takes/take.hpp"
#include "pipeline/takes/tracks/tracks.hpp"

namespace recto {

// For a take that has an `edits` file. Warns of each edit that cannot be applied, by its line.
[[nodiscard]] Tracks apply_edits(const Take& take, Tracks tracks, WorkContext& context);

}  // namespace recto
