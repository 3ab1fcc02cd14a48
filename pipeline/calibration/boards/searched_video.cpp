#include "pipeline/calibration/boards/searched_video.hpp"

#include <algorithm>
#include <mutex>

#include "host/io/video/frame_reader.hpp"

namespace recto::calibration {

std::optional<Error> SearchedVideo::other_board() const {
  if (other_boards_.empty()) return std::nullopt;
  return other_boards_.begin()->second;
}

void SearchedVideo::search(std::vector<std::size_t> indices, const BoardPattern& pattern,
                           int at_once, int decoder_threads) {
  std::ranges::sort(indices);
  indices.erase(std::ranges::unique(indices).begin(), indices.end());
  std::erase_if(indices, [&](std::size_t index) { return boards_.contains(index); });
  for (const std::size_t index : indices) boards_[index] = {};
  std::mutex mutex;
  FrameReader(video_, std::move(indices), decoder_threads)
      .read_all(at_once, [&](std::size_t index, ImageView pixels) {
        try {
          boards_.at(index) = search_pattern(pixels, pattern, BoardEffort::quick);
        } catch (const Error& error) {
          const std::scoped_lock lock(mutex);
          other_boards_.emplace(index, Error({video_.file}, error.problem(), error.remedy()));
        }
      });
}

ScoutedVideo SearchedVideo::scouted(std::int64_t shift) const {
  ScoutedVideo seen{{video_.width, video_.height}};
  for (const auto& [index, board] : boards_) {
    seen.glimpses.push_back({(place_of(index) + double(shift)) / clock_.rate_hz, &board});
  }
  return seen;
}

std::vector<std::size_t> SearchedVideo::indices_for(std::int64_t frame) const {
  const auto is_earlier = [&](const VideoFrame& one) {
    return place_of(&one - video_.frames.data()) < double(frame);
  };
  const std::size_t after =
      std::ranges::partition_point(video_.frames, is_earlier) - video_.frames.begin();
  if (after == video_.frames.size()) return {};
  if (place_of(after) == double(frame)) return {after};
  if (after == 0 || !leads_to_next(video_, after - 1)) return {};
  std::vector<std::size_t> around{after - 1, after};
  if (after > 1 && leads_to_next(video_, after - 2)) around.push_back(after - 2);
  if (leads_to_next(video_, after)) around.push_back(after + 1);
  return around;
}

FoundBoard SearchedVideo::board_at(std::int64_t frame) const {
  const std::vector<std::size_t> indices = indices_for(frame);
  if (indices.empty()) return {};
  FoundBoard board = boards_.at(indices[0]);
  if (indices.size() == 1) return board;
  std::vector<BoardCorner> corners;
  for (BoardCorner corner : board.corners) {
    std::vector<double> places;
    std::vector<Eigen::Vector2d> path;
    for (const std::size_t index : indices) {
      const std::vector<BoardCorner>& seen = boards_.at(index).corners;
      const auto same = std::ranges::find(seen, corner.id, &BoardCorner::id);
      // A symmetrical board may be numbered from its other end there.
      const auto span_of = [](const auto& all) -> Eigen::Vector2d {
        return all.back().in_photo - all.front().in_photo;
      };
      if (same != seen.end() && span_of(seen).dot(span_of(board.corners)) > 0) {
        places.push_back(place_of(index)), path.push_back(same->in_photo);
      } else if (index == indices[1]) {
        break;
      }
    }
    if (path.size() < 2) continue;
    const std::vector<double> weights = interpolation_weights(places, double(frame));
    corner.in_photo.setZero();
    for (std::size_t at = 0; at < path.size(); ++at) corner.in_photo += weights[at] * path[at];
    corners.push_back(corner);
  }
  board.corners = std::move(corners);
  return board;
}

}  // namespace recto::calibration
