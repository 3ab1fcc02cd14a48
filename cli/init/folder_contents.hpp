// What a folder holds, as far as names and first lines tell.
#pragma once

#include <filesystem>
#include <initializer_list>
#include <string_view>
#include <vector>

namespace recto {

// Paths are relative to the folder, sorted, with the likeliest table of each kind first.
struct FolderContents {
  std::filesystem::path folder;
  std::vector<std::filesystem::path> photos, points, marks, groups, cameras, observations;
  std::vector<std::filesystem::path> videos;
  std::vector<std::filesystem::path> trials;        // 3D trajectories.
  std::vector<std::filesystem::path> bare_tracks;   // easyWand's points, without a header.
  std::vector<std::filesystem::path> descriptions;  // Other programs' settings, in TOML.
  std::vector<std::filesystem::path> meshes;        // The largest first.
  std::vector<std::filesystem::path> other_files;
};

// Passes over clutter and recto's own output folders.
[[nodiscard]] FolderContents look_through(const std::filesystem::path& folder);

// Whether the path holds one of these words, which are in lower case, in any case.
[[nodiscard]] bool mentions(const std::filesystem::path& path,
                            std::initializer_list<std::string_view> words);

}  // namespace recto
