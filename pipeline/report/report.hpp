// report.json and report.html: when they are written, by a whole run or from the parts of shards.
#pragma once

#include <cstddef>

#include "pipeline/plan/outcome.hpp"
#include "pipeline/store/output_folder.hpp"

namespace recto {

// From here on, no report and no merge takes an earlier run's word for this one's.
void begin_report(const OutputFolder& folder);

// A shard keeps its own part beside the journal, and rewrites the report from all parts so far.
void write_report(const Plan& plan, const RunResult& result, const OutputFolder& folder);

// Writes the report from the parts of the latest sharded run.
RunSummary merge_report(const OutputFolder& folder);

}  // namespace recto
