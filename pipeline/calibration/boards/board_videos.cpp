#include "pipeline/calibration/boards/board_videos.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <set>

#include "host/base/parallel.hpp"
#include "pipeline/calibration/boards/searched_video.hpp"
#include "pipeline/calibration/dot_source.hpp"

namespace recto::calibration {
namespace {

// docs/video.md states these.
constexpr std::size_t longest_whole_video = 120, most_scouted = 300, scouted_in_window = 200;
constexpr double scouting_hz = 5;

std::vector<Video> open_board_videos(std::span<const CameraVideo> files,
                                     std::span<const Camera> cameras) {
  std::vector<Video> videos(files.size());
  for_each_in_parallel(int(files.size()), [&](int index) {
    const Video& video = videos[index] = open_video(files[index].file);
    const Camera& camera = cameras[files[index].camera];
    if (std::ranges::count(files, files[index].camera, &CameraVideo::camera) > 1) {
      throw Error({video.file}, fmt::format("camera \"{}\" has another video too", camera.name),
                  "Give `images` one video for each camera, named after it.");
    }
    if (camera.width_px == 0 ||
        (video.width == camera.width_px && video.height == camera.height_px))
      return;
    throw Error({video.file},
                fmt::format("it has {} x {} pixels, and camera \"{}\" {} x {}", video.width,
                            video.height, camera.name, camera.width_px, camera.height_px),
                "Record all of a camera's videos at one size, and turned the same way.");
  });
  return videos;
}

std::size_t scouting_step(const Video& video) {
  const std::size_t count = video.frames.size();
  if (count <= longest_whole_video) return 1;
  return std::clamp<std::size_t>(std::llround(video.rate_hz / scouting_hz), 1, count / 60);
}

bool is_long(const Video& video) {
  return video.frames.size() > most_scouted * scouting_step(video);
}

std::vector<std::size_t> scouts_from(const Video& video, std::size_t first, std::size_t count) {
  std::vector<std::size_t> indices;
  for (; first < video.frames.size() && indices.size() < count; first += scouting_step(video)) {
    indices.push_back(first);
  }
  return indices;
}

// A long video is known by its key frames if it has enough, since they decode alone.
std::vector<std::size_t> first_scouts(const Video& video) {
  if (!is_long(video)) return scouts_from(video, 0, most_scouted);
  const std::size_t keys = std::ranges::count(video.frames, true, &VideoFrame::is_key);
  return spread_frames(video, keys >= 60 ? std::min(keys, scouted_in_window) : scouted_in_window);
}

// Offsets show only where a video is followed closely. That is done for the stretch in which the
// board moves most before this camera and others.
std::vector<std::size_t> window_scouts(const Video& video, std::span<const ScoutedVideo> all,
                                       std::size_t own) {
  const auto sees_board_near = [](const ScoutedVideo& other, double time_s) {
    return std::ranges::any_of(other.glimpses, [&](const Glimpse& glimpse) {
      return glimpse.shows_board() && std::abs(glimpse.time_s - time_s) < 5;
    });
  };
  std::map<double, double> worths;
  Eigen::Vector2d last_px(0, 0);
  for (const Glimpse& glimpse : all[own].glimpses) {
    if (!glimpse.shows_board()) continue;
    const Eigen::Vector2d px = middle_px(*glimpse.board);
    if ((px - std::exchange(last_px, px)).norm() < 0.01 * all[own].size_px.norm()) continue;
    worths[glimpse.time_s] = double(std::ranges::count_if(
        all, [&](const ScoutedVideo& other) { return sees_board_near(other, glimpse.time_s); }));
  }
  if (worths.empty()) return {};
  const double length_s = double(scouted_in_window * scouting_step(video)) / video.rate_hz;
  const auto worth_from = [&](const auto& start) {
    double sum = 0;
    for (auto at = worths.find(start.first);
         at != worths.end() && at->first < start.first + length_s; ++at)
      sum += at->second;
    return sum;
  };
  const double start_s = std::ranges::max_element(worths, {}, worth_from)->first;
  const auto first = std::ranges::lower_bound(video.frames, start_s, {}, &VideoFrame::time_s);
  return scouts_from(video, first - video.frames.begin(), scouted_in_window);
}

class BoardFootage {
 public:
  BoardFootage(std::span<const Video> videos, const BoardPattern& pattern)
      : clock_(common_clock(videos)), pattern_(pattern) {
    for (const Video& video : videos) cameras.emplace_back(video, clock_);
  }

  // For each camera, the clock's frames that are to be used.
  std::vector<std::set<std::int64_t>> choose_frames() {
    std::vector<std::set<std::int64_t>> frames(cameras.size());
    const auto is_short = [](const SearchedVideo& one) {
      return one.video().frames.size() <= longest_whole_video;
    };
    if (std::ranges::all_of(cameras, is_short)) {
      for (std::size_t camera = 0; camera < cameras.size(); ++camera) {
        const Video& video = cameras[camera].video();
        for (std::size_t index = 0; index < video.frames.size(); ++index) {
          const double place = clock_.place_of(video, index);
          frames[camera].insert({std::int64_t(std::floor(place)), std::int64_t(std::ceil(place))});
        }
      }
      return frames;
    }
    const std::vector<double> offsets_s = scout();
    // A run gives the board's velocity, and room for what the rough offsets miss.
    const bool is_shifted =
        std::ranges::any_of(offsets_s, [](double offset) { return offset != 0; });
    const int reach =
        cameras.size() == 1 ? 0 : 2 + (is_shifted ? int(std::min(clock_.rate_hz / 40, 6.0)) : 0);
    const int count = cameras.size() == 1 ? 60 : 24 + 6 * int(cameras.size());
    for (const double time_s :
         choose_moments_s(scouted(offsets_s), count, (2 * reach + 0.5) / clock_.rate_hz)) {
      for (std::size_t camera = 0; camera < cameras.size(); ++camera) {
        const std::int64_t middle = std::llround((time_s - offsets_s[camera]) * clock_.rate_hz);
        for (int step = -reach; step <= reach; ++step) frames[camera].insert(middle + step);
      }
    }
    return frames;
  }

  void search(const std::function<std::vector<std::size_t>(std::size_t camera)>& indices_of) {
    const int at_once = std::min(int(cameras.size()), board_photos_at_once);
    for_each_in_parallel(int(cameras.size()), at_once, [&](int camera) {
      cameras[camera].search(indices_of(camera), pattern_, board_photos_at_once / at_once,
                             std::clamp(available_threads() / at_once, 1, 4));
    });
  }

  std::vector<SearchedVideo> cameras;

 private:
  std::vector<ScoutedVideo> scouted(std::span<const double> offsets_s) const {
    std::vector<ScoutedVideo> all;
    for (const SearchedVideo& camera : cameras)
      all.push_back(camera.scouted(offsets_s[all.size()]));
    return all;
  }

  // Returns the cameras' rough offsets.
  std::vector<double> scout() {
    std::vector<double> none(cameras.size());
    search([&](std::size_t camera) { return first_scouts(cameras[camera].video()); });
    if (cameras.size() == 1) return none;
    const std::vector<ScoutedVideo> sparse = scouted(none);
    std::vector<std::vector<std::size_t>> windows;
    for (const SearchedVideo& camera : cameras) {
      const Video& video = camera.video();
      windows.push_back(is_long(video) ? window_scouts(video, sparse, windows.size())
                                       : std::vector<std::size_t>());
    }
    search([&](std::size_t camera) { return windows[camera]; });
    const auto* chessboard = std::get_if<Chessboard>(&pattern_);
    const bool is_symmetrical =
        chessboard != nullptr && (chessboard->columns + chessboard->rows) % 2 == 0;
    return rough_offsets_s(scouted(none), is_symmetrical, std::max(1 / clock_.rate_hz, 0.001));
  }

  VideoClock clock_;
  const BoardPattern& pattern_;
};

}  // namespace

FoundBoard search_pattern(ImageView photo, const BoardPattern& pattern, BoardEffort effort) {
  return std::visit([&](const auto& board) { return search_board(photo, board, effort); }, pattern);
}

std::vector<BoardView> find_board_in_videos(std::span<const CameraVideo> videos,
                                            std::span<const Camera> cameras,
                                            const BoardPattern& pattern,
                                            std::span<const double> wanted_frames,
                                            std::vector<std::string>& warnings) {
  if (videos.empty()) return {};
  const std::vector<Video> opened = open_board_videos(videos, cameras);
  BoardFootage footage(opened, pattern);
  std::vector<std::set<std::int64_t>> frames = footage.choose_frames();
  footage.search([&](std::size_t camera) {
    for (const double frame : wanted_frames) frames[camera].insert(std::llround(frame));
    std::vector<std::size_t> indices;
    for (const std::int64_t frame : frames[camera]) {
      std::ranges::copy(footage.cameras[camera].indices_for(frame), std::back_inserter(indices));
    }
    return indices;
  });
  std::vector<BoardView> views;
  for (std::size_t index = 0; index < videos.size(); ++index) {
    const SearchedVideo& video = footage.cameras[index];
    const std::string name = videos[index].file.filename();
    for (const std::string& warning : video.video().warnings)
      warnings.push_back(fmt::format("{}: {}.", name, warning));
    const std::size_t earlier = views.size();
    for (const std::int64_t frame : frames[index]) {
      FoundBoard board = video.board_at(frame);
      if (!board.corners.empty()) views.push_back({videos[index].camera, frame, std::move(board)});
    }
    if (views.size() > earlier) continue;
    if (const std::optional<Error> error = video.other_board()) throw Error(*error);
    warnings.push_back(
        fmt::format("the board was found in none of the {} frames of {} that were searched.",
                    video.searched(), name));
  }
  return views;
}

}  // namespace recto::calibration
