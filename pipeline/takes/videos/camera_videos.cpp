#include "pipeline/takes/videos/camera_videos.hpp"

#include <algorithm>
#include <cmath>
#include <set>

#include "host/base/text.hpp"
#include "host/io/motion/camera_names.hpp"
#include "pipeline/takes/take_sources.hpp"

namespace recto {
namespace {

void drop_shared_start(std::vector<std::string>& names) {
  const auto [first, last] = std::ranges::minmax(names);
  const std::string shared(first.begin(), std::ranges::mismatch(first, last).in1);
  const std::size_t length = shared.find_last_of("_- ") + 1;
  for (std::string& name : names) name.erase(0, length);
}

// Such as 25, 60 and 59.94, which a camera is set to and no recorder has measured.
bool is_nominal(double rate_hz) {
  const auto is_whole = [](double number) { return std::abs(number - std::round(number)) < 1e-4; };
  return is_whole(rate_hz) || is_whole(rate_hz * 1.001);
}

}  // namespace

std::vector<std::string> camera_names_after(std::span<const ObservationSource> files) {
  std::vector<std::string> names;
  for (const ObservationSource& source : files) {
    const std::string file = source.path.filename();
    names.push_back(composed(video_name(file.substr(0, file.find('.')))));
  }
  if (std::set(names.begin(), names.end()).size() < names.size()) {
    names = labels_of(files);
    const bool has_folders = files.front().path.parent_path() != files.back().path.parent_path();
    for (std::string& name : names) {
      name = composed(has_folders ? name.substr(0, name.find('/')) : video_name(name));
    }
  }
  if (names.size() > 1) drop_shared_start(names);
  return names;
}

double VideoClock::place_of(const Video& video, std::size_t index) const {
  const double place = video.frames[index].time_s * (is_triggered ? video.rate_hz : rate_hz);
  return std::abs(place - std::round(place)) < 0.01 ? std::round(place) : place;
}

VideoClock common_clock(std::span<const Video> videos, std::optional<double> wanted_hz) {
  const auto rank = [&](const Video& video) {
    const double miss = wanted_hz ? std::abs(video.rate_hz / *wanted_hz - 1) : 1;
    const auto is_alike = [&](const Video& other) {
      return std::abs(other.rate_hz / video.rate_hz - 1) < 1e-5;
    };
    return std::tuple(miss < 0.005 ? miss : 1, -std::ranges::count_if(videos, is_alike),
                      video.rate_hz);
  };
  const Video& leader = *std::ranges::min_element(videos, {}, rank);
  const auto keeps_step = [&](const Video& video) {
    return video.is_steady && video.frame_count == leader.frame_count &&
           std::abs(video.rate_hz / leader.rate_hz - 1) < 0.01;
  };
  return {leader.rate_hz, std::ranges::all_of(videos, keeps_step) &&
                              !std::ranges::all_of(videos, is_nominal, &Video::rate_hz)};
}

bool leads_to_next(const Video& video, std::size_t index) {
  const double longest = video.is_steady ? 1.5 : 1.8;
  return index + 1 < video.frames.size() &&
         (video.frames[index + 1].time_s - video.frames[index].time_s) * video.rate_hz < longest;
}

std::vector<double> interpolation_weights(std::span<const double> places, double place) {
  std::vector<double> weights(places.size(), 1);
  for (std::size_t i = 0; i < places.size(); ++i) {
    for (std::size_t j = 0; j < places.size(); ++j) {
      if (j != i) weights[i] *= (place - places[j]) / (places[i] - places[j]);
    }
  }
  return weights;
}

}  // namespace recto
