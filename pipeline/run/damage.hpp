// Going on without photos whose damage shows only when they are decoded.
//
// Sound photos are decoded once. Only when an item fails are its photos read through, and the job
// is then planned again without the damaged ones. The output folder keeps their names, so that a
// later run tries them first.
#pragma once

#include <cstdint>
#include <exception>
#include <filesystem>
#include <set>
#include <string>
#include <vector>

#include "pipeline/plan/plan.hpp"

namespace recto {

using PhotoNames = std::set<std::string>;

// Those that could be the cause of its failure, and that the job could do without.
[[nodiscard]] PhotoNames photos_behind(const Plan& plan, const PlannedItem& item);

// Reads the photos through, on as many threads as fit into `memory_bytes`.
[[nodiscard]] UnreadablePhotos find_damage(const Plan& plan, const PhotoNames& photos,
                                           const std::filesystem::path& scratch_folder,
                                           std::uint64_t memory_bytes);

// Makes each item what it is in a job without these photos, and fails the photos' own. Items keep
// their names, places and shards. Returns for each whether it has changed.
std::vector<bool> leave_out(Plan& plan, const UnreadablePhotos& damaged);

// The plan's photos that earlier runs found damaged.
[[nodiscard]] PhotoNames suspected_photos(const Plan& plan, const std::filesystem::path& output);

// Notes which of the photos that were tried are damaged, and forgets the others.
void note_damage(const std::filesystem::path& output, const PhotoNames& tried,
                 const UnreadablePhotos& damaged);

}  // namespace recto
