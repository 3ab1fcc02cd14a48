// What becomes of a take with faults: it fails, or goes on without the cameras at fault.
#pragma once

#include "host/markers/misfit/diagnosis.hpp"
#include "pipeline/plan/work.hpp"
#include "pipeline/takes/take.hpp"

namespace recto {

// Adds the field `faults`. Throws unless a sound majority remains, with the causes and with the
// keys that mend them.
void report_faults(const Take& take, const Diagnosis& diagnosis, Findings& findings);

// The cause with its evidence, without a full stop.
[[nodiscard]] std::string fault_in_words(const TakeFault& fault);

// One or more sentences.
[[nodiscard]] std::string remedy_for(const Take& take, std::span<const TakeFault> faults);

}  // namespace recto
