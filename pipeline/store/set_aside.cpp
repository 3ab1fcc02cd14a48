#include "pipeline/store/set_aside.hpp"

#include <fmt/chrono.h>

#include <algorithm>
#include <ctime>
#include <map>
#include <utility>

#include "host/base/error.hpp"
#include "host/base/file.hpp"
#include "host/base/text.hpp"

namespace recto {

SetAside::SetAside(std::filesystem::path output, Mode mode)
    : output_(std::move(output)),
      mode_(mode),
      folder_(fmt::format("{}/{:%FT%H%M%SZ}", set_aside_folder, fmt::gmtime(std::time(nullptr)))) {}

void SetAside::move(const std::string& file, const std::string& why) {
  if (!is_occupied(output_ / file)) return;
  std::string to = folder_ + '/' + file;
  for (int attempt = 2; is_occupied(output_ / to); ++attempt) {
    to = fmt::format("{}-{}/{}", folder_, attempt, file);
  }
  if (mode_ == Mode::moving) {
    create_folder((output_ / to).parent_path());
    // First, so that not even a kill leaves a move unexplained.
    File log = File::append(output_ / (folder_ + ".txt"));
    log.write(fmt::format("{}: {}\n", to, why));
    log.close();
    std::error_code failure;
    std::filesystem::rename(output_ / file, output_ / to, failure);
    if (failure == std::errc::no_such_file_or_directory) return;  // Another shard has moved it.
    if (failure) throw_file_error(output_ / file, "set aside", failure.value());
  }
  moved_.push_back({file, to, why});
}

std::vector<std::string> SetAside::warnings() const {
  std::map<std::string, std::vector<std::string>> files_by_cause;
  for (const MovedFile& moved : moved_) files_by_cause[moved.why].push_back(moved.file);
  std::vector<std::string> warnings = failures_;
  for (auto& [why, files] : files_by_cause) {
    std::ranges::sort(files);
    files.erase(std::unique(files.begin(), files.end()), files.end());
    const bool is_one = files.size() == 1;
    const std::string action =
        mode_ == Mode::rehearsal ? fmt::format("would be moved to {}/", set_aside_folder)
                                 : fmt::format("{} moved to {}/", is_one ? "was" : "were", folder_);
    warnings.push_back(fmt::format("{} {} in the output folder: {} was {}.", list_in_words(files),
                                   action, is_one ? "it" : "each", why));
  }
  return warnings;
}

bool is_occupied(const std::filesystem::path& path) {
  std::error_code ignored;
  const std::filesystem::file_status status = symlink_status(path, ignored);
  return exists(status) && !is_directory(status);
}

std::string written_by_other_job(const std::string& job) {
  return fmt::format("written by another job ({}), or by this one under that name",
                     std::filesystem::path(job).filename().native());
}

}  // namespace recto
