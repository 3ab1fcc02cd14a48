#include "pipeline/store/short_paths.hpp"

namespace recto {
namespace {

// A name may hold spaces, so only the disk can tell where a path's folders end.
std::size_t length_of_folders(std::string_view path) {
  std::size_t length = 0;
  for (std::size_t slash = 0; (slash = path.find('/', length)) != path.npos; length = slash + 1) {
    std::error_code ignored;
    if (std::filesystem::is_directory(path.substr(0, slash + 1), ignored)) continue;
    // What is left of a path that no longer exists is taken to end with the word.
    const std::string_view word = path.substr(0, path.find_first_of(" \n", length));
    return std::max(length, word.rfind('/') + 1);
  }
  return length;
}

}  // namespace

ShortPaths::ShortPaths(const std::filesystem::path& job_file, const std::filesystem::path& output) {
  for (const std::filesystem::path& folder : {job_file.parent_path(), output}) {
    if (!folder.empty()) folders_.push_back(folder / "");
    const std::filesystem::path whole = absolute(folder / ".").lexically_normal();
    if (whole.has_relative_path()) folders_.push_back(whole);
  }
}

std::size_t ShortPaths::hidden_length(std::string_view path) const {
  const bool is_from_outside =
      path.starts_with("../") || (path.starts_with('/') && !path.starts_with("/ "));
  for (const std::string& folder : folders_) {
    if (!path.starts_with(folder)) continue;
    return path.substr(folder.size()).starts_with("../") ? length_of_folders(path) : folder.size();
  }
  return is_from_outside ? length_of_folders(path) : 0;
}

std::string ShortPaths::in(std::string_view message) const {
  std::string text;
  for (;;) {
    message.remove_prefix(hidden_length(message));
    const std::size_t gap = message.find_first_of(" \n\"'(");
    if (gap == message.npos) return text.append(message);
    text.append(message.substr(0, gap + 1));
    message.remove_prefix(gap + 1);
  }
}

std::vector<std::string> ShortPaths::in(std::vector<std::string> messages) const {
  for (std::string& message : messages) message = in(message);
  return messages;
}

}  // namespace recto
