// Several files as one download.
#pragma once

#include <filesystem>
#include <span>
#include <string>

#include "studio/http.hpp"

namespace recto::studio {

struct ZipEntry {
  std::string name;  // In UTF-8, with slashes.
  std::filesystem::path file;
};

// A ZIP64 archive without compression, which the images have already. Returns what the sink does.
[[nodiscard]] bool write_zip(std::span<const ZipEntry> entries, const ByteSink& sink);

}  // namespace recto::studio
