// A job's names for the markers that its files number.
#pragma once

#include "pipeline/takes/recording.hpp"

namespace recto {

// By `marker_names` or `skeleton`, which must fit the files. Without either they stay as they are.
[[nodiscard]] std::vector<std::string> as_the_job_calls(const Take& take,
                                                        std::span<const MarkerName> markers);

// BODY_25 and BODY_25B have as many keypoints, but only the right one has its eyes beside its nose.
[[nodiscard]] std::optional<std::string> doubt_skeleton(const Take& take,
                                                        const Recording& recording,
                                                        std::span<const MarkerName> markers);

}  // namespace recto
