#include "pipeline/job/file_pattern.hpp"

#include <fnmatch.h>

#include <algorithm>
#include <span>

#include "host/base/clutter.hpp"
#include "host/base/text.hpp"

namespace recto {
namespace {

namespace fs = std::filesystem;

bool is_there(const fs::path& path) {
  std::error_code ignored;
  return fs::exists(fs::symlink_status(path, ignored));
}

bool is_literal(const fs::path& folder, const fs::path& name) {
  return name.native().find_first_of("*?[") == std::string::npos || is_there(folder / name);
}

void descend(const fs::path& folder, std::span<const fs::path> names,
             std::vector<fs::path>& found) {
  if (names.empty()) {
    if (is_there(folder)) found.push_back(folder);
    return;
  }
  if (is_literal(folder, names[0])) return descend(folder / names[0], names.subspan(1), found);

  const bool any_depth = names[0] == "**";
  if (any_depth) descend(folder, names.subspan(1), found);
  const std::string wanted = folded(names[0].native());
  std::error_code failure;
  for (const auto& entry : fs::directory_iterator(folder.empty() ? "." : folder, failure)) {
    const fs::path name = entry.path().filename();
    if (fnmatch(wanted.c_str(), folded(name.native()).c_str(), FNM_PERIOD) != 0) continue;
    if (is_clutter(name) && !is_clutter(names[0])) continue;
    if (!any_depth) {
      descend(folder / name, names.subspan(1), found);
    } else if (std::error_code ignored; !entry.is_symlink(ignored) && entry.is_directory(ignored)) {
      descend(folder / name, names, found);
    }
  }
  // A folder that cannot be listed is returned, so that whoever opens it reports why.
  if (failure == std::errc::permission_denied) found.push_back(folder);
}

}  // namespace

PatternMatches match_pattern(const fs::path& folder, const std::string& pattern) {
  const fs::path written(pattern);
  const std::vector<fs::path> names(written.begin(), written.end());
  fs::path base = folder / "";
  std::size_t literal = 0;
  while (literal < names.size() && is_literal(base, names[literal])) base /= names[literal++];
  if (literal == names.size()) return {.base = base.parent_path(), .paths = {base}};

  PatternMatches matches{.is_glob = true, .base = base};
  descend(base, std::span(names).subspan(literal), matches.paths);
  std::ranges::sort(matches.paths);
  matches.paths.erase(std::unique(matches.paths.begin(), matches.paths.end()), matches.paths.end());
  return matches;
}

}  // namespace recto
