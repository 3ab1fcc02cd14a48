#include "pipeline/plan/plan.hpp"

#include <fmt/core.h>
#include <sys/stat.h>

#include <algorithm>

#include "host/base/text.hpp"
#include "host/io/image/photo_reader.hpp"
#include "pipeline/plan/version.hpp"

namespace recto {

ImageTrial trial_of(const PhotoInfo& image) {
  const std::uint64_t band =
      std::uint64_t{ImageTrial::band_rows} * image.width * image.format.pixel_bytes();
  return {image.decoder_bytes + band, image.page.offset};
}

void warn_of_left_out(const std::vector<std::string>& photos, Findings& findings) {
  if (photos.empty()) return;
  findings.warnings.push_back(
      fmt::format("it leaves out {}, which cannot be read.", list_in_words(photos)));
}

std::uint64_t Plan::identity() const {
  if (first_identity) return *first_identity;
  Fingerprint hash;
  hash.add(source_hash());
  for (std::size_t i = 0; i < items.size(); ++i) {
    const PlannedItem item = items.brief(i);
    hash.add(item.name).add(item.fingerprint.value());
    // No shard reads the others' files, and each may have its own copies of them.
    for (const std::string& file : item.fingerprint.files()) {
      struct stat status {};
      if (stat(file.c_str(), &status) == 0) hash.add(status.st_size).add(status.st_mtime);
    }
  }
  return hash.value();
}

void Plan::claim_name(const std::string& name, const Location& where) {
  const auto is_forbidden = [](unsigned char letter) {
    return letter < ' ' || letter == '/' || letter == '\\';
  };
  if (name.empty() || name.size() > 200 || name.starts_with('.') ||
      std::ranges::any_of(name, is_forbidden)) {
    throw Error(where, fmt::format("\"{}\" cannot be the name of a file", name),
                "Choose a short name that has no slash and does not start with a dot.");
  }
  const std::string key = folded(name);
  for (const char* reserved : {"report", "report.json", "report.html", "cameras", "cameras.toml"}) {
    if (key != reserved) continue;
    throw Error(where, fmt::format("the name \"{}\" is reserved for recto's own files", name),
                "Choose another name.");
  }
  if (const auto [earlier, is_new] = claimed_.emplace(key, where); !is_new) {
    throw Error(
        where,
        fmt::format("the name \"{}\" is already used at {}", name, to_string(earlier->second)),
        "Choose names that differ in more than letter case: they become file names.");
  }
}

}  // namespace recto
