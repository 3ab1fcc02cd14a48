#include "pipeline/calibration/boards/board_videos.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <set>

#include "host/base/parallel.hpp"
#include "pipeline/calibration/boards/searched_video.hpp"

namespace recto::calibration {
namespace {

// docs/video.md states these.
constexpr std::size_t longest_whole_video = 120, most_scouted = 240;
constexpr std::size_t scouted_throughout = 120, scouted_in_window = 150;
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
  return spread_frames(video, keys >= 60 ? std::min(keys, scouted_throughout) : scouted_throughout);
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
      : shifts(videos.size()), clock_(common_clock(videos)), pattern_(pattern) {
    for (const Video& video : videos) cameras.emplace_back(video, clock_);
  }

  // With the `shifts` added, which it seeks if it may.
  std::set<std::int64_t> choose_frames(bool seeks_shifts) {
    std::set<std::int64_t> frames;
    const auto is_short = [](const SearchedVideo& one) {
      return one.video().frames.size() <= longest_whole_video;
    };
    if (std::ranges::all_of(cameras, is_short)) {
      for (std::size_t camera = 0; camera < cameras.size(); ++camera) {
        const Video& video = cameras[camera].video();
        for (std::size_t index = 0; index < video.frames.size(); ++index) {
          const double place = clock_.place_of(video, index) + double(shifts[camera]);
          frames.insert({std::int64_t(std::floor(place)), std::int64_t(std::ceil(place))});
        }
      }
      return frames;
    }
    search([&](std::size_t camera) { return first_scouts(cameras[camera].video()); });
    if (seeks_shifts && cameras.size() > 1) seek_shifts();
    // A run gives the board's velocity, and room for what the rough offsets miss.
    const int reach = cameras.size() == 1 ? 0 : 2 + int(std::min(clock_.rate_hz / 100, 3.0));
    const int count = cameras.size() == 1 ? 60 : 24 + 6 * int(cameras.size());
    for (const double time_s :
         choose_moments_s(scouted(), count, (2 * reach + 0.5) / clock_.rate_hz)) {
      for (int step = -reach; step <= reach; ++step)
        frames.insert(std::llround(time_s * clock_.rate_hz) + step);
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
  std::vector<std::int64_t> shifts;  // What is added to each one's own frame numbers.

 private:
  std::vector<ScoutedVideo> scouted() const {
    std::vector<ScoutedVideo> all;
    for (const SearchedVideo& camera : cameras) all.push_back(camera.scouted(shifts[all.size()]));
    return all;
  }

  void seek_shifts() {
    std::vector<ScoutedVideo> sparse;
    for (const SearchedVideo& camera : cameras) sparse.push_back(camera.scouted(0));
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
    const std::vector<double> offsets_s =
        rough_offsets_s(scouted(), is_symmetrical, std::max(1 / clock_.rate_hz, 0.001));
    for (std::size_t camera = 0; camera < cameras.size(); ++camera) {
      shifts[camera] += std::llround(offsets_s[camera] * clock_.rate_hz);
    }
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
                                            const DotSource& source, VideoStarts& starts,
                                            std::vector<std::string>& warnings) {
  starts.frame_offsets.resize(cameras.size());
  if (videos.empty()) return {};
  const std::vector<Video> opened = open_board_videos(videos, cameras);
  BoardFootage footage(opened, source.pattern);
  const auto whole = [](double frames) { return std::llround(std::clamp(frames, -1e15, 1e15)); };
  std::ranges::transform(videos, footage.shifts.begin(), [&](const CameraVideo& video) {
    return whole(starts.frame_offsets[video.camera]);
  });
  std::set<std::int64_t> frames = footage.choose_frames(starts.are_sought);
  for (const double frame : source.wanted_frames) frames.insert(whole(frame));
  footage.search([&](std::size_t camera) {
    std::vector<std::size_t> indices;
    for (const std::int64_t frame : frames) {
      std::ranges::copy(footage.cameras[camera].indices_for(frame - footage.shifts[camera]),
                        std::back_inserter(indices));
    }
    return indices;
  });
  std::vector<BoardView> views;
  for (std::size_t index = 0; index < videos.size(); ++index) {
    const SearchedVideo& video = footage.cameras[index];
    const std::string name = videos[index].file.filename();
    for (const std::string& warning : video.video().warnings)
      warnings.push_back(fmt::format("{}: {}.", name, warning));
    const std::int64_t shift = footage.shifts[index];
    double& offset = starts.frame_offsets[videos[index].camera];
    offset += double(shift - whole(offset));
    const std::size_t earlier = views.size();
    for (const std::int64_t frame : frames) {
      FoundBoard board = video.board_at(frame - shift);
      if (!board.corners.empty())
        views.push_back({videos[index].camera, frame - shift, std::move(board)});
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
