#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "host/base/parallel.hpp"
#include "host/base/stop.hpp"
#include "host/base/text.hpp"
#include "host/io/image/photo_reader.hpp"
#include "host/io/motion/camera_names.hpp"
#include "pipeline/calibration/dot_source.hpp"
#include "pipeline/takes/image_sequences.hpp"
#include "pipeline/takes/take_cameras.hpp"

namespace recto::calibration {
namespace {

struct PhotoCorners {
  int camera = 0;
  std::vector<BoardCorner> corners;
  std::string problem;                // Why the photo could not be searched.
  std::vector<std::string> warnings;  // Its reader's, such as of further pages.
};

int camera_of_photo(const BoardPhoto& photo, std::span<const std::string> names) {
  if (const std::optional<int> camera = find_camera(photo.camera, names)) return *camera;
  throw Error({photo.file}, fmt::format("there is no camera \"{}\"", photo.camera),
              fmt::format("The cameras are {}. Name the photos after them.", list_in_words(names)));
}

void search_photo(const BoardPhoto& photo, const BoardPattern& pattern, const Camera& camera,
                  PhotoCorners& found) {
  try {
    const std::unique_ptr<PhotoReader> reader = open_photo(photo.file);
    const PhotoInfo& info = reader->info();
    found.warnings = info.warnings;
    if (camera.width_px > 0 && (info.width != camera.width_px || info.height != camera.height_px)) {
      found.problem = fmt::format("it has {} x {} pixels, and camera \"{}\" {} x {}", info.width,
                                  info.height, camera.name, camera.width_px, camera.height_px);
      return;
    }
    const Image image = reader->read({0, 0, info.width, info.height});
    found.corners =
        std::visit([&](const auto& board) { return find_board(image.view(), board); }, pattern);
  } catch (const Error& error) {
    found.problem = error.problem();
  }
}

std::vector<PhotoCorners> search_photos(const DotSource& source, std::span<const Camera> cameras) {
  const std::vector<std::string> names = names_of(cameras);
  std::vector<PhotoCorners> found;
  found.reserve(source.photos.size());
  for (const BoardPhoto& photo : source.photos) found.push_back({camera_of_photo(photo, names)});
  for_each_in_parallel(board_photos_at_once, [&](int lane) {
    for (std::size_t i = lane; i < found.size(); i += board_photos_at_once) {
      throw_if_stopped();
      search_photo(source.photos[i], source.pattern, cameras[found[i].camera], found[i]);
    }
  });
  return found;
}

}  // namespace

Recording find_board_corners(const DotSource& source, std::span<const Camera> cameras,
                             std::vector<std::string>& warnings) {
  const std::vector<PhotoCorners> found = search_photos(source, cameras);
  std::map<std::int64_t, Frame> frames;
  std::vector<std::string> without_board;
  for (std::size_t index = 0; index < found.size(); ++index) {
    const BoardPhoto& photo = source.photos[index];
    const std::string name = photo.file.parent_path().filename() / photo.file.filename();
    for (const std::string& warning : found[index].warnings) {
      warnings.push_back(fmt::format("{}: {}.", name, warning));
    }
    if (!found[index].problem.empty()) {
      warnings.push_back(left_out_warning(photo.file, found[index].problem));
    } else if (found[index].corners.empty()) {
      without_board.push_back(name);
    }
    for (const BoardCorner& corner : found[index].corners) {
      Frame& frame = frames.try_emplace(photo.frame, Frame{photo.frame}).first->second;
      frame.add({found[index].camera, corner.id, corner.in_photo});
    }
  }
  if (frames.empty() && without_board.empty()) {
    throw Error(fmt::format("none of the {} photos can be used", found.size()),
                "The warnings name the fault of each.");
  }
  if (frames.empty()) {
    throw Error(fmt::format("the board was found in none of the {} photos", without_board.size()),
                "Check `squares`, which is [columns, rows] of squares and not of corners, and for "
                "a ChArUco board `dictionary`.");
  }
  if (!without_board.empty()) {
    warnings.push_back(fmt::format("the board was not found in {}.", list_in_words(without_board)));
  }
  Recording recording{source.target};
  for (auto& [number, frame] : frames) recording.frames.push_back(std::move(frame));
  return recording;
}

}  // namespace recto::calibration
