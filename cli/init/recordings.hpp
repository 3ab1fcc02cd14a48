// Which of a folder's files were recorded together.
#pragma once

#include <span>
#include <string>

#include "cli/init/folder_contents.hpp"

namespace recto {

struct FoundRecording {
  std::string name;                          // Empty for the files of the job's own folder.
  std::vector<std::filesystem::path> files;  // One for all cameras, or one for each.

  // Whether each file's path has one of the words.
  [[nodiscard]] bool is_called(std::initializer_list<std::string_view> words) const;
};

// `cameras` may be empty, and the files' names must then tell them.
[[nodiscard]] std::vector<FoundRecording> recordings_of_tracks(
    const FolderContents& contents, std::span<const std::string> cameras);
[[nodiscard]] std::vector<FoundRecording> recordings_of_videos(
    const FolderContents& contents, std::span<const std::string> cameras);

// As TOML: a glob such as "walk/*.mp4" where that matches just these files, and else their list.
[[nodiscard]] std::string toml_files(const FoundRecording& recording,
                                     const std::filesystem::path& folder);

// How many folders two paths share.
[[nodiscard]] std::ptrdiff_t nearness(const std::filesystem::path& one,
                                      const std::filesystem::path& other);

}  // namespace recto
