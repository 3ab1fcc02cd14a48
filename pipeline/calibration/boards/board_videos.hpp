// A board's corners in the videos of one recording. Only some frames are searched.
#pragma once

#include <filesystem>
#include <span>
#include <string>
#include <vector>

#include "host/detect/boards/board_search.hpp"
#include "host/geometry/camera.hpp"
#include "pipeline/calibration/dot_source.hpp"

namespace recto::calibration {

struct CameraVideo {
  std::filesystem::path file;
  int camera = 0;
};

struct BoardView {
  int camera = 0;
  std::int64_t frame = 0;
  FoundBoard board;  // It has corners.
};

[[nodiscard]] FoundBoard search_pattern(ImageView photo, const BoardPattern& pattern,
                                        BoardEffort effort);

// Short runs of frames that show the same moments, and the source's `wanted_frames`. They are
// frames of the videos' common clock, which each camera counts from its own first. Throws Error for
// a video that is damaged or of another size.
[[nodiscard]] std::vector<BoardView> find_board_in_videos(std::span<const CameraVideo> videos,
                                                          std::span<const Camera> cameras,
                                                          const DotSource& source,
                                                          VideoStarts& starts,
                                                          std::vector<std::string>& warnings);

}  // namespace recto::calibration
