// The ties between a job's photos, from the output folder or else from the photos themselves.
#pragma once

#include <optional>
#include <span>

#include "pipeline/block/found_ties.hpp"
#include "pipeline/job/job_header.hpp"
#include "pipeline/photos/photo.hpp"
#include "pipeline/plan/plan.hpp"

namespace recto {

// Beyond it, a block would take hours and gigabytes.
inline constexpr std::size_t most_block_photos = 5000;

// `start` has their lenses, and any cameras that are given. Nothing if the plan may use only what
// is kept, and nothing is.
[[nodiscard]] std::optional<FoundTies> find_ties(const JobHeader& job,
                                                 std::span<const Photo> photos,
                                                 const Network& start, Plan& plan);

// A mirror image has no camera, and a photo with a failure cannot be read.
[[nodiscard]] bool can_be_tied(const Photo& photo);

// Whether some neighbours among a few of these files show the same thing from different places.
[[nodiscard]] bool seem_to_overlap(const std::vector<std::filesystem::path>& files);

}  // namespace recto
