#include "pipeline/takes/image_sequences.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "host/base/clutter.hpp"
#include "host/base/stop.hpp"
#include "host/base/text.hpp"
#include "host/io/image/companion_files.hpp"
#include "host/io/motion/camera_names.hpp"
#include "pipeline/takes/take_sources.hpp"

namespace recto {
namespace {

namespace fs = std::filesystem;

// Without clutter. Nothing for a path that is no folder.
std::vector<fs::path> folder_entries(const fs::path& folder) {
  std::vector<fs::path> entries;
  std::error_code is_no_folder;
  for (const auto& entry : fs::directory_iterator(folder, is_no_folder)) {
    if (!is_clutter(entry.path())) entries.push_back(entry.path());
  }
  std::ranges::sort(entries, natural_less, &fs::path::native);
  return entries;
}

std::vector<fs::path> images_in(const fs::path& folder) {
  std::vector<fs::path> images = folder_entries(folder);
  std::erase_if(images, [](const fs::path& file) { return !is_photo_file(file); });
  drop_companions(images);
  return images;
}

// The path's subfolders that hold images, or else itself.
void add_camera_folders(const fs::path& path, std::vector<ObservationSource>& folders) {
  const std::size_t earlier = folders.size();
  const auto add = [&](const fs::path& folder) {
    if (std::vector<fs::path> images = images_in(folder); !images.empty()) {
      folders.push_back({images[0].parent_path(), std::move(images)});
    }
  };
  for (const fs::path& entry : folder_entries(path)) add(entry);
  if (folders.size() == earlier) add(path);
}

std::vector<fs::path> background_of(const std::string& camera, const StatedName& folder) {
  for (const fs::path& entry : folder_entries(folder.text)) {
    if (is_photo_file(entry) && composed(entry.stem().native()) == camera) return {entry};
    if (composed(entry.filename().native()) != camera) continue;
    if (std::vector<fs::path> images = images_in(entry); !images.empty()) return images;
  }
  throw Error(folder.where, fmt::format("`background` has no image for \"{}\"", camera),
              fmt::format("Put {0}.png in that folder, or a folder {0} of images.", camera));
}

}  // namespace

std::vector<std::string> ImageSequences::cameras() const {
  std::vector<std::string> names;
  names.reserve(folders.size());
  for (const auto& folder : folders) names.push_back(composed(folder.path.filename().native()));
  return names;
}

std::vector<fs::path> ImageSequences::files() const {
  std::vector<fs::path> all;
  for (const auto& folder : folders)
    all.insert(all.end(), folder.files.begin(), folder.files.end());
  for (const auto& images : backgrounds) all.insert(all.end(), images.begin(), images.end());
  return all;
}

void ImageSequences::add_to(Fingerprint& fingerprint) const {
  for (const fs::path& file : files()) fingerprint.add(file.filename().native()).add_file(file);
  fingerprint.add_all(cameras(), masks_fixed, limits.threshold, limits.min_roundness,
                      limits.min_diameter_px, limits.max_diameter_px);
}

Cost ImageSequences::cost(int threads) const {
  constexpr std::uint64_t backdrop_bytes_per_pixel = 17, bytes_per_image = 1000;
  constexpr double seconds_per_pixel = 1e-8;
  Cost cost;
  for (const ObservationSource& folder : folders) {
    const PhotoInfo info = usual_image(folder.files).value_or(PhotoInfo());
    const std::uint64_t pixels = std::uint64_t(info.width) * info.height;
    const std::uint64_t each =
        info.decoder_bytes + pixels * (info.format.pixel_bytes() + sizeof(float));
    cost.peak_bytes = std::max(cost.peak_bytes, backdrop_bytes_per_pixel * pixels + threads * each);
    cost.output_bytes += bytes_per_image * folder.files.size();
    cost.core_seconds += seconds_per_pixel * double(pixels * folder.files.size());
  }
  cost.least_bytes = cost.peak_bytes;
  return cost;
}

std::optional<PhotoInfo> usual_image(std::span<const fs::path> images) {
  constexpr std::size_t voters = 5;
  std::vector<PhotoInfo> infos;
  for (std::size_t index = 0; index < images.size() && infos.size() < voters; ++index) {
    throw_if_stopped();
    try {
      infos.push_back(open_photo(images[index])->info());
    } catch (const Error&) {
      continue;  // It is named when its turn comes.
    }
  }
  if (infos.empty()) return std::nullopt;
  const auto kind = [](const PhotoInfo& info) {
    return std::tuple(info.width, info.height, info.format.sample_bytes);
  };
  return *std::ranges::max_element(infos, {}, [&](const PhotoInfo& info) {
    return std::ranges::count(infos, kind(info), kind);
  });
}

std::string left_out_warning(const fs::path& image, const std::string& problem) {
  return fmt::format("{} is left out: {}.",
                     (image.parent_path().filename() / image.filename()).string(), problem);
}

ImageSequences find_image_sequences(const StatedNames& patterns, const DotSettings& dots) {
  ImageSequences sequences{.limits = dots.limits, .masks_fixed = dots.masks_fixed};
  for (const StatedName& pattern : patterns) {
    const std::size_t earlier = sequences.folders.size();
    for (const fs::path& path : matches_of(pattern).paths)
      add_camera_folders(path, sequences.folders);
    if (sequences.folders.size() > earlier) continue;
    throw Error(pattern.where, fmt::format("\"{}\" is no folder of images", pattern.text),
                "Name a folder that has a folder of JPEG, PNG or TIFF files for each camera.");
  }
  if (!dots.background) return sequences;
  for (const std::string& camera : sequences.cameras()) {
    sequences.backgrounds.push_back(background_of(camera, *dots.background));
  }
  return sequences;
}

}  // namespace recto
