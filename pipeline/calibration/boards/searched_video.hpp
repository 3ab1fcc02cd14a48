// One camera's video, and the board in those of its frames that have been searched.
#pragma once

#include <map>
#include <optional>

#include "host/base/error.hpp"
#include "pipeline/calibration/boards/board_videos.hpp"
#include "pipeline/calibration/boards/scouting.hpp"
#include "pipeline/takes/videos/camera_videos.hpp"

namespace recto::calibration {

class SearchedVideo {
 public:
  // The video must outlive it.
  SearchedVideo(const Video& video, const VideoClock& clock) : video_(video), clock_(clock) {}

  const Video& video() const { return video_; }
  std::size_t searched() const { return boards_.size(); }
  // What was wrong with the first board that was not the one described.
  std::optional<Error> other_board() const;

  // Those of the frames, by their indices in any order, that it has not searched yet.
  void search(std::vector<std::size_t> indices, const BoardPattern& pattern, int at_once,
              int decoder_threads);

  // Later by so many of the clock's frames. It points into this object.
  [[nodiscard]] ScoutedVideo scouted(std::int64_t shift) const;

  // The video's frame at the clock's frame, or the up to four around it. None in a gap.
  [[nodiscard]] std::vector<std::size_t> indices_for(std::int64_t frame) const;
  // Once those have been searched.
  [[nodiscard]] FoundBoard board_at(std::int64_t frame) const;

 private:
  double place_of(std::size_t index) const { return clock_.place_of(video_, index); }

  const Video& video_;
  VideoClock clock_;
  std::map<std::size_t, FoundBoard> boards_;
  std::map<std::size_t, Error> other_boards_;
};

}  // namespace recto::calibration
