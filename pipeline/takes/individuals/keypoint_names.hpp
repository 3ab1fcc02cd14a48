// A job's names for the markers that its files number.
#pragma once

#include "pipeline/takes/take.hpp"

namespace recto {

// By `marker_names` or `skeleton`, which must fit the files. Without either they stay as they are.
[[nodiscard]] std::vector<std::string> as_the_job_calls(const Take& take,
                                                        std::span<const MarkerName> markers);

}  // namespace recto
