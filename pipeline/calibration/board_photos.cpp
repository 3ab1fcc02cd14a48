#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "host/base/parallel.hpp"
#include "host/base/stop.hpp"
#include "host/base/text.hpp"
#include "host/io/image/photo_reader.hpp"
#include "host/io/motion/camera_names.hpp"
#include "pipeline/calibration/boards/board_videos.hpp"
#include "pipeline/calibration/dot_source.hpp"
#include "pipeline/takes/image_sequences.hpp"
#include "pipeline/takes/take_cameras.hpp"

namespace recto::calibration {
namespace {

struct PhotoCorners {
  int camera = 0;
  FoundBoard board;
  std::string problem;                // Why the photo could not be searched.
  std::vector<std::string> warnings;  // Its reader's, such as of further pages.
};

// A video's name may hold more than its camera's, as a file of observations may.
int camera_of_photo(const BoardPhoto& photo, const DotSource& source,
                    std::span<const std::string> names) {
  if (const std::optional<int> camera = find_camera(photo.camera, names)) return *camera;
  if (is_video_file(photo.file)) {
    std::vector<std::string> stems{photo.file.stem()};
    for (const BoardPhoto& other : source.photos) {
      if (&other != &photo && is_video_file(other.file)) stems.push_back(other.file.stem());
    }
    if (const std::optional<int> camera = cameras_in_names(stems, names)[0].camera) return *camera;
  }
  throw Error({photo.file}, fmt::format("there is no camera \"{}\"", photo.camera),
              fmt::format("The cameras are {}. Name the photos or videos after them.",
                          list_in_words(names)));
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
    found.board = search_pattern(image.view(), pattern, BoardEffort::thorough);
  } catch (const Error& error) {
    found.problem = error.problem();
  }
}

std::vector<PhotoCorners> search_photos(const DotSource& source, std::span<const Camera> cameras) {
  const std::vector<std::string> names = names_of(cameras);
  std::vector<PhotoCorners> found;
  found.reserve(source.photos.size());
  for (const BoardPhoto& photo : source.photos)
    found.push_back({camera_of_photo(photo, source, names)});
  for_each_in_parallel(board_photos_at_once, [&](int lane) {
    for (std::size_t i = lane; i < found.size(); i += board_photos_at_once) {
      throw_if_stopped();
      if (is_video_file(source.photos[i].file)) continue;
      search_photo(source.photos[i], source.pattern, cameras[found[i].camera], found[i]);
    }
  });
  return found;
}

void warn_of_back(std::span<const BoardView> views, std::size_t cameras,
                  std::vector<std::string>& warnings) {
  const auto is_back = [](const BoardView& view) { return view.board.is_mirrored; };
  if (cameras < 2 || std::ranges::none_of(views, is_back)) return;
  warnings.emplace_back(
      std::ranges::all_of(views, is_back)
          ? "every image shows the board mirrored, as the back of a two-sided board is. If it is "
            "the images that are mirrored, so is the world."
          : "the board is seen from both sides and taken to be thin, so cameras on opposite sides "
            "come out nearer to each other by its thickness.");
}

std::vector<BoardView> find_board_views(const DotSource& source, std::span<const Camera> cameras,
                                        VideoStarts& starts, std::vector<std::string>& warnings) {
  constexpr const char* check_board =
      "Check `squares`, which is [columns, rows] of squares and not of corners, and for a ChArUco "
      "board `dictionary`.";
  const std::vector<PhotoCorners> found = search_photos(source, cameras);
  std::vector<BoardView> views;
  std::vector<CameraVideo> videos;
  std::vector<std::string> without_board;
  for (std::size_t index = 0; index < found.size(); ++index) {
    const BoardPhoto& photo = source.photos[index];
    const std::string name = photo.file.parent_path().filename() / photo.file.filename();
    for (const std::string& warning : found[index].warnings) {
      warnings.push_back(fmt::format("{}: {}.", name, warning));
    }
    if (is_video_file(photo.file)) {
      videos.push_back({photo.file, found[index].camera});
    } else if (!found[index].problem.empty()) {
      warnings.push_back(left_out_warning(photo.file, found[index].problem));
    } else if (found[index].board.corners.empty()) {
      without_board.push_back(name);
    } else {
      views.push_back({found[index].camera, photo.frame, found[index].board});
    }
  }
  std::ranges::move(find_board_in_videos(videos, cameras, source, starts, warnings),
                    std::back_inserter(views));
  if (views.empty() && !videos.empty()) {
    throw Error(fmt::format("the board was not found in the {}", counted(videos.size(), "video")),
                check_board);
  }
  if (views.empty() && without_board.empty()) {
    throw Error(fmt::format("none of the {} photos can be used", found.size()),
                "The warnings name the fault of each.");
  }
  if (views.empty()) {
    throw Error(fmt::format("the board was found in none of the {} photos", without_board.size()),
                check_board);
  }
  if (!without_board.empty()) {
    warnings.push_back(fmt::format("the board was not found in {}.", list_in_words(without_board)));
  }
  warn_of_back(views, cameras.size(), warnings);
  return views;
}

Recording recording_of(const Target& board, std::span<const BoardView> views) {
  std::map<std::int64_t, Frame> frames;
  for (const BoardView& view : views) {
    Frame& frame = frames.try_emplace(view.frame, Frame{view.frame}).first->second;
    for (const BoardCorner& corner : view.board.corners)
      frame.add({view.camera, corner.id, corner.in_photo});
  }
  Recording recording{board};
  for (auto& [number, frame] : frames) recording.frames.push_back(std::move(frame));
  return recording;
}

}  // namespace

Recording find_unshifted_corners(const DotSource& source, std::span<const Camera> cameras,
                                 VideoStarts& starts, std::vector<std::string>& warnings) {
  return recording_of(source.target, find_board_views(source, cameras, starts, warnings));
}

Recording find_board_corners(const DotSource& source, std::span<const Camera> cameras,
                             std::vector<std::string>& warnings) {
  VideoStarts starts;
  std::vector<BoardView> views = find_board_views(source, cameras, starts, warnings);
  for (BoardView& view : views) view.frame += std::int64_t(starts.frame_offsets[view.camera]);
  return recording_of(source.target, views);
}

}  // namespace recto::calibration
