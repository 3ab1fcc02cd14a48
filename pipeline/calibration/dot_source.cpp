#include "pipeline/calibration/dot_source.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <charconv>
#include <map>

#include "host/base/clutter.hpp"
#include "host/base/text.hpp"
#include "host/io/image/companion_files.hpp"
#include "host/io/image/photo_reader.hpp"
#include "host/io/motion/camera_names.hpp"
#include "pipeline/takes/take_sources.hpp"

namespace recto::calibration {
namespace {

namespace fs = std::filesystem;

std::vector<fs::path> photo_files(const StatedNames& images) {
  std::vector<fs::path> files;
  for (const fs::path& path : matching_paths(images)) {
    if (!fs::is_directory(path)) {
      if (is_photo_file(path) || !fs::exists(path)) files.push_back(path);
      continue;
    }
    for (auto entry = fs::recursive_directory_iterator(path); entry != fs::end(entry); ++entry) {
      if (is_clutter(entry->path())) {
        entry.disable_recursion_pending();
      } else if (entry->is_regular_file() && is_photo_file(entry->path())) {
        files.push_back(entry->path());
      }
    }
  }
  drop_companions(files);
  if (files.empty()) {
    throw Error(images[0].where, "`images` holds no photograph",
                "Name a folder or a glob of JPEG, PNG or TIFF files.");
  }
  std::ranges::sort(files);
  return files;
}

// The last number in the file's name is the frame, and the rest of the name is the camera.
BoardPhoto photo_by_name(const fs::path& file) {
  constexpr std::string_view digits = "0123456789", separators = " _-.";
  std::string rest = file.stem();
  const std::size_t end = rest.find_last_of(digits) + 1;
  const std::size_t start = end == 0 ? 0 : rest.find_last_not_of(digits, end - 1) + 1;
  BoardPhoto photo{file};
  std::from_chars(rest.data() + start, rest.data() + end, photo.frame);
  rest.erase(start, end - start).erase(0, rest.find_first_not_of(separators));
  photo.camera = composed(rest.substr(0, rest.find_last_not_of(separators) + 1));
  return photo;
}

// The first folder in which the file's path differs from one of the others'.
std::string own_folder(const fs::path& file, std::span<const fs::path> sorted) {
  const fs::path first = sorted.front().parent_path(), last = sorted.back().parent_path();
  const auto shared = std::distance(first.begin(), std::ranges::mismatch(first, last).in1);
  return composed(std::next(file.begin(), shared)->string());
}

std::vector<BoardPhoto> list_board_photos(const StatedNames& images) {
  const std::vector<fs::path> files = photo_files(images);
  const bool has_folders = files.front().parent_path() != files.back().parent_path();
  std::vector<BoardPhoto> photos;
  std::map<std::pair<std::string, std::int64_t>, fs::path> taken;
  for (const fs::path& file : files) {
    BoardPhoto& photo = photos.emplace_back(photo_by_name(file));
    if (has_folders) photo.camera = own_folder(file, files);
    if (photo.camera.empty()) photo.camera = "cam1";
    const auto [earlier, is_new] = taken.emplace(std::pair(photo.camera, photo.frame), file);
    if (is_new) continue;
    throw Error({file},
                fmt::format("this is frame {} of camera \"{}\", and so is {}", photo.frame,
                            photo.camera, earlier->second.filename().string()),
                "Name the photos like left_07.jpg, or keep a folder for each camera. The last "
                "number in a name is its frame.");
  }
  return photos;
}

}  // namespace

std::vector<fs::path> DotSource::files() const {
  std::vector<fs::path> all = tables;
  for (const BoardPhoto& photo : photos) all.push_back(photo.file);
  return all;
}

PixelConvention DotSource::convention() const {
  if (tables.empty()) return {};
  PixelConvention usual = pixel_convention_of(find_sources(tables[0]).at(0), wand_markers());
  usual.first_pixel = first_pixel.value_or(usual.first_pixel);
  return usual;
}

void DotSource::add_to(Fingerprint& fingerprint) const {
  for (const fs::path& file : files()) fingerprint.add(file.filename().string()).add_file(file);
  for (const BoardPhoto& photo : photos) fingerprint.add(photo.camera);
  fingerprint.add_all(columns, labels, y_from_bottom, first_pixel, target.shape, target.reversed,
                      target.markers);
  if (const auto* charuco = std::get_if<CharucoBoard>(&pattern)) {
    fingerprint.add(charuco->marker_share).add(charuco->dictionary);
  }
}

DotSource find_dot_source(const TargetSettings& settings) {
  DotSource source{settings, matching_paths(settings.observations)};
  if (!settings.images.empty()) source.photos = list_board_photos(settings.images);
  return source;
}

}  // namespace recto::calibration
