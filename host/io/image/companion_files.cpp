#include "host/io/image/companion_files.hpp"

#include <algorithm>
#include <array>
#include <unordered_map>

#include "host/base/error.hpp"
#include "host/base/parallel.hpp"
#include "host/base/stop.hpp"
#include "host/base/text.hpp"
#include "host/io/image/colour.hpp"
#include "host/io/image/photo_reader.hpp"

namespace recto {
namespace {

namespace fs = std::filesystem;

using FileIndices = std::vector<std::size_t>;

bool is_two_toned(const ImageView& pixels) {
  constexpr int slack = 32;  // For the ringing of a JPEG.
  const PixelFormat format = pixels.format;
  std::int64_t between = 0, transparent = 0;
  for (int y = 0; y < pixels.height; ++y) {
    for (int x = 0; x < pixels.width; ++x) {
      const auto level = [&, pixel = pixels.at(x, y)](int channel) -> int {
        if (format.sample_bytes == 1) return pixel[channel];
        return to_8_bits(reinterpret_cast<const std::uint16_t*>(pixel)[channel]);
      };
      const auto [low, high] =
          std::minmax({level(0), level(format.colours() / 2), level(format.colours() - 1)});
      between += high < slack || low > 255 - slack ? 0 : 1;
      transparent += format.has_alpha() && level(format.colours()) == 0 ? 1 : 0;
    }
  }
  // A feathered edge is grey, and a cut-out keeps its photo's colours.
  const std::int64_t all = std::int64_t{pixels.width} * pixels.height;
  return 20 * between < all || 100 * transparent > all;
}

bool looks_like_mask(const fs::path& file) {
  constexpr int most_pixels_read = 1'000'000;
  const std::unique_ptr<PhotoReader> reader = open_photo(file);
  const PhotoInfo& info = reader->info();
  const int rows = std::clamp(most_pixels_read / info.width, 1, info.height);
  // No photo shrinks so far without loss, so large masks seldom need decoding.
  const bool is_tiny = info.file_bytes < std::uint64_t(info.width) * info.height / 64;
  if (4 * rows < info.height && info.file_format != ImageFormat::jpeg && is_tiny) return true;
  return is_two_toned(reader->read({0, (info.height - rows) / 2, info.width, rows}).view());
}

// What all formats of one shot have in common.
std::string shot_of(const fs::path& file) {
  constexpr std::array format_folders{"raw", "raws", "jpg", "jpgs", "jpeg", "jpegs", "tif", "tiff"};
  fs::path folder = file.parent_path();
  const std::string name = folder.filename();
  if (std::ranges::count(format_folders, name) > 0 || "." + name == file.extension()) {
    folder = folder.parent_path();
  }
  fs::path stem = file.stem();
  if (is_named_as_unreadable(stem)) stem = stem.stem();  // A converter's IMG_1.CR2.jpg.
  // Google's phones write PXL_1.RAW-01.COVER.jpg and PXL_1.RAW-02.ORIGINAL.dng.
  return folder / stem.native().substr(0, stem.native().find(".raw-0"));
}

class CompanionSearch {
 public:
  explicit CompanionSearch(std::span<const fs::path> files) : files_(files), found_(files.size()) {
    for (std::size_t i = 0; i < files.size(); ++i) {
      const fs::path& key =
          keys_.emplace_back(folded(fs::absolute(files[i]).lexically_normal().native()));
      for (const fs::path& name : {key, key.parent_path() / key.stem()})
        by_path_[name].push_back(i);
      for (const fs::path& name : {key.filename(), key.stem()}) by_name_[name].push_back(i);
    }
  }

  std::vector<std::optional<Companion>> run() && {
    for_each_in_parallel(int(files_.size()), [&](int i) { found_[i] = as_mask(i); });
    find_originals();
    return std::move(found_);
  }

 private:
  static FileIndices look_up(const std::unordered_map<std::string, FileIndices>& map,
                             const std::string& key) {
    const auto found = map.find(key);
    return found == map.end() ? FileIndices() : found->second;
  }

  // A folder of masks stands beside or among the photos, and repeats their subfolders.
  FileIndices photos_outside_mask_folder(const fs::path& mask, const std::string& name) const {
    const std::string folders = mask.parent_path().native() + "/";
    const std::size_t word = folders.rfind("mask");
    if (word == std::string::npos) return {};
    const std::string above = folders.substr(0, folders.rfind('/', word) + 1),
                      own = folders.substr(0, folders.find('/', word) + 1),
                      below = folders.substr(own.size() - 1);
    FileIndices photos = look_up(by_path_, above + below.substr(1) + name);
    if (!photos.empty()) return photos;
    photos = look_up(by_name_, name);
    std::erase_if(photos, [&](std::size_t photo) {
      const std::string place = keys_[photo].parent_path().native() + "/";
      return !place.starts_with(above) || place.starts_with(own) || !place.ends_with(below);
    });
    return photos;
  }

  std::optional<Companion> as_mask(std::size_t index) const {
    throw_if_stopped();
    const fs::path& key = keys_[index];
    if (is_named_as_unreadable(key)) return std::nullopt;
    const std::string stem = key.stem(), name = without_mask_suffix(stem);
    FileIndices photos = look_up(by_path_, key.parent_path() / name);
    // COLMAP's a.jpg.png has no suffix, but a.png beside a.jpg is another photo.
    std::erase_if(photos, [&](std::size_t photo) {
      return photo == index || (name == stem && keys_[photo].filename() != name);
    });
    if (photos.empty()) photos = photos_outside_mask_folder(key, name);
    const int signs = (photos.empty() ? 0 : 1) + (stem.ends_with(".mask") ? 1 : 0);
    std::optional<std::string> damage;
    try {
      if (signs == 0 || (signs == 1 && !looks_like_mask(files_[index]))) return std::nullopt;
    } catch (const Error& error) {
      damage = error.what();
    }
    const auto lies_apart = [&](std::size_t photo) {
      return keys_[photo].parent_path() != keys_[photos[0]].parent_path();
    };
    if (std::ranges::any_of(photos, lies_apart)) photos.clear();  // It could be any one's.
    return Companion{Companion::Kind::mask, std::move(photos), damage};
  }

  void find_originals() {
    std::unordered_map<std::string, FileIndices> readable;
    for (std::size_t i = 0; i < keys_.size(); ++i) {
      if (!found_[i] && !is_named_as_unreadable(keys_[i])) readable[shot_of(keys_[i])].push_back(i);
    }
    for (std::size_t i = 0; i < keys_.size(); ++i) {
      if (!is_named_as_unreadable(keys_[i])) continue;
      FileIndices photos = look_up(readable, shot_of(keys_[i]));
      if (!photos.empty()) found_[i] = {Companion::Kind::original, std::move(photos)};
    }
  }

  std::span<const fs::path> files_;
  std::vector<fs::path> keys_;  // Absolute, and without letter case.
  std::unordered_map<std::string, FileIndices> by_path_, by_name_;  // With and without extension.
  std::vector<std::optional<Companion>> found_;
};

}  // namespace

std::vector<std::optional<Companion>> find_companions(std::span<const fs::path> files) {
  return CompanionSearch(files).run();
}

void drop_companions(std::vector<fs::path>& files, const fs::path& folder) {
  std::vector<fs::path> paths;
  paths.reserve(files.size());
  for (const fs::path& file : files) paths.push_back(folder / file);
  const std::vector<std::optional<Companion>> companions = find_companions(paths);
  std::vector<fs::path> photos;
  for (std::size_t i = 0; i < files.size(); ++i) {
    if (!companions[i] || companions[i]->damage) photos.push_back(std::move(files[i]));
  }
  files = std::move(photos);
}

bool may_hold_labels(const fs::path& mask) {
  return folded(mask.filename().native()).ends_with(".mask.png");
}

std::string without_mask_suffix(const std::string& stem) {
  // Those of OpenMVS and RealityCapture, of Metashape and ODM, of people, and of MicMac.
  constexpr std::array suffixes{".mask", "_mask", "-mask", "_masq"};
  const std::size_t start = stem.find_last_of("._-");
  const bool has_suffix = start != std::string::npos && start > 0 &&
                          std::ranges::count(suffixes, folded(stem.substr(start))) > 0;
  return has_suffix ? stem.substr(0, start) : stem;
}

}  // namespace recto
