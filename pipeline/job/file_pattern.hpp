// Paths and globs in a job file.
#pragma once

#include <filesystem>
#include <string>
#include <vector>

namespace recto {

struct PatternMatches {
  bool is_glob = false;
  std::filesystem::path base;                // The folder above the first wildcard or the file.
  std::vector<std::filesystem::path> paths;  // Files and folders, sorted.
};

// `*`, `?` and `[a-z]` match within a name, in any letter case, and `**` any depth of folders.
// A path that exists is taken literally, brackets and all. Clutter, such as hidden files, matches
// only a name that is itself spelt as clutter.
// A path without wildcards is returned whether it exists or not.
[[nodiscard]] PatternMatches match_pattern(const std::filesystem::path& folder,
                                           const std::string& pattern);

}  // namespace recto
