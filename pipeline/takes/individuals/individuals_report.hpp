// What a take's report says about its individuals, and about those who were left out.
#pragma once

#include "host/io/motion/roster.hpp"
#include "host/markers/individuals/identities.hpp"
#include "pipeline/results/findings.hpp"
#include "pipeline/takes/take.hpp"

namespace recto {

struct NamedIdentities {
  const identity::Identities& found;
  std::span<const std::string> names;      // Of the individuals.
  std::span<const std::uint16_t> sources;  // For each camera.
};

void report_individuals(const Take& take, const Roster& roster, const NamedIdentities& identities,
                        Findings& findings);

// If the job asks for more than there are.
void doubt_count(const Take& take, std::size_t found, std::vector<std::string>& warnings);

}  // namespace recto
