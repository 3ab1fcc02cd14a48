// A take's figures and warnings. docs/results.md lists the fields.
#pragma once

#include "host/markers/misfit/diagnosis.hpp"
#include "host/markers/rig_assessment.hpp"
#include "pipeline/takes/take_tally.hpp"

namespace recto {

// Adds to `findings`, and then throws if no point was solved.
void report_take(const Take& take, const Recording& recording, const Diagnosis& diagnosis,
                 const RigAssessment& assessment, const TakeTally& tally, Findings& findings);

}  // namespace recto
