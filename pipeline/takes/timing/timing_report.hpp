// What was done to a take's times. docs/results.md lists the fields.
#pragma once

#include "host/markers/timing/synchronise.hpp"
#include "pipeline/plan/work.hpp"
#include "pipeline/takes/take.hpp"

namespace recto {

// An offset is ordinary. Dropped frames and another rate are also warned of.
void report_timing(const Take& take, const std::optional<Timing>& timing, Findings& findings);

}  // namespace recto
