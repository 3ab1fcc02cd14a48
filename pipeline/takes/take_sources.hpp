// From a take's `observations` to files, and from files to cameras.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "pipeline/job/file_pattern.hpp"
#include "pipeline/job/take_settings.hpp"

namespace recto {

// What the path or glob names, in natural order.
[[nodiscard]] PatternMatches matches_of(const StatedName& pattern);

// Those of each in turn. Throws if one has none.
[[nodiscard]] std::vector<std::filesystem::path> matching_paths(const StatedNames& patterns);

struct TakeFiles {
  std::string name;
  std::vector<std::filesystem::path> paths;
};

// One take, or for a glob one for each file that holds all cameras, named after it.
[[nodiscard]] std::vector<TakeFiles> find_take_files(const TakeSettings& take);

struct MatchedSources {
  std::vector<ObservationSource> sources;
  std::vector<std::string> notes;  // Of files that were passed over, or matched by their order.
};

// The paths without the folders that they share, or their extensions.
[[nodiscard]] std::vector<std::string> labels_of(std::span<const ObservationSource> sources);

// DeepLabCut and SLEAP save the same tracks as HDF5 and as CSV, and DeepLabCut also filtered. This
// keeps one of each, HDF5 and unfiltered if it can, and returns the names of the others.
std::vector<std::string> drop_copies(std::vector<ObservationSource>& sources);

// By the sources' names, or else by their order, in which case it returns a note. Throws where the
// names speak against that order.
[[nodiscard]] std::optional<std::string> assign_cameras(std::span<ObservationSource> sources,
                                                        std::span<const std::string> cameras);

// Throws if a file cannot be read or given a camera.
[[nodiscard]] MatchedSources match_sources(const TakeFiles& files, const ColumnNames& columns,
                                           std::span<const std::string> cameras);

}  // namespace recto
