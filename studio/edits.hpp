// From what the page asks for to the new content of the job's files.
#pragma once

#include <vector>

#include "pipeline/json/json.hpp"
#include "studio/file_changes.hpp"
#include "studio/snapshot.hpp"

namespace recto::studio {

// `edit` is an Edit of web/studio/types.ts. Writes nothing, and throws if a result could not be
// read back.
[[nodiscard]] std::vector<FileChange> changes_for(const Snapshot& snapshot, const Json& edit);

}  // namespace recto::studio
