// Where a table and its keys stand in the job file, for errors that show only while planning.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "host/base/error.hpp"

namespace recto {

struct TablePlace {
  Location start;
  std::string title;  // As the file spells it: "[photos]".
  std::vector<std::pair<std::string, std::int64_t>> key_lines;

  // The key's line, or the table's own where the key is absent.
  [[nodiscard]] Location location(std::string_view key = {}) const;

  // `example` is a value as the user would type it.
  [[nodiscard]] Error missing(std::string_view key, std::string_view example) const;
};

// The names, paths or globs under one key. There are none where the key is absent.
struct Listed {
  Location where;
  std::vector<std::string> names;

  bool empty() const { return names.empty(); }
  // Paths are relative to it.
  std::filesystem::path folder() const { return where.file.parent_path(); }
};

}  // namespace recto
