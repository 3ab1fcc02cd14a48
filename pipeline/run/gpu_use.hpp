// Fitting the GPUs to what a run has left to do.
#pragma once

#include <filesystem>
#include <span>

#include "pipeline/plan/plan.hpp"
#include "pipeline/run/devices.hpp"

namespace recto {

// Under `auto`, starts the GPUs only if these items gain from them. Then gives each card its
// threads, and tests its JPEG codecs if the items need them. `memory_bytes` is what the items may
// share.
void fit_gpus(Devices& devices, const Plan& plan, std::span<const std::size_t> items,
              std::uint64_t memory_bytes, const std::filesystem::path& scratch);

// Null for the CPU. An item always gets the same card, since two kinds may round differently.
[[nodiscard]] Card* card_for(Devices& devices, const PlannedItem& item);

}  // namespace recto
