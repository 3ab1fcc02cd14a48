// What a run would do now, by the run's own plan and journal. It tells which results are out of
// date.
#pragma once

#include "studio/http.hpp"
#include "studio/snapshot.hpp"

namespace recto::studio {

// NextRun of web/studio/types.ts. It writes nothing, and neither finds ties nor sweeps a relief:
// what rests on one that is not kept has to be made anyway.
[[nodiscard]] Reply next_run_answer(const Snapshot& snapshot);

}  // namespace recto::studio
