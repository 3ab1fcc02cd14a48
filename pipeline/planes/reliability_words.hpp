// What a photo's marks leave untested or put in doubt, in the same words on a plane and in space.
#pragma once

#include <optional>
#include <span>
#include <string>

#include "host/geometry/reliability.hpp"
#include "pipeline/photos/survey.hpp"

namespace recto {

// A sentence that names every fault that would explain the misfit, and one with the remedy.
[[nodiscard]] std::string name_suspects(const Suspects& suspects, const Survey& survey);

// For a misfit that one fault explains and that matters, and else for an unchecked fit.
[[nodiscard]] std::optional<std::string> reliability_warning(const Reliability& reliability,
                                                             const Survey& survey);

// A sentence to follow the one that names a blunder; empty if there are no rivals.
[[nodiscard]] std::string name_rivals(std::span<const int> rivals, const Survey& survey);

}  // namespace recto
