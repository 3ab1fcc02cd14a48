#include "host/io/video/frame_times.hpp"

#include <algorithm>
#include <cmath>

#include "host/geometry/statistics.hpp"

namespace recto {
namespace {

// Milliseconds make steps of 33, 33 and 34 of a steady rate, and dropped frames make long ones.
double measured_rate_hz(std::span<const VideoFrame> frames) {
  std::vector<double> steps;
  for (std::size_t i = 1; i < frames.size(); ++i) {
    steps.push_back(frames[i].time_s - frames[i - 1].time_s);
  }
  const double usual = lower_median(steps);
  double sum = 0, count = 0, periods = 0;
  for (const double step : steps) {
    if (step > 0.45 * usual && step < 1.55 * usual) sum += step, ++count;
  }
  for (const double step : steps) periods += std::round(step * count / sum);
  return periods / frames.back().time_s;
}

bool keeps_rate(std::span<const VideoFrame> frames, double rate_hz, double unit_s) {
  const double tolerance = std::max(1.01 * unit_s * rate_hz, 0.02);
  double last = -1;
  for (const VideoFrame& frame : frames) {
    const double place = frame.time_s * rate_hz, number = std::round(place);
    if (number <= last || std::abs(place - number) > tolerance) return false;
    last = number;
  }
  return true;
}

}  // namespace

void settle_frame_times(Video& video, double unit_s, std::span<const double> stated_rates_hz) {
  std::vector<VideoFrame>& frames = video.frames;
  // Stamps may be too coarse to tell the frames of a high-speed camera apart.
  const bool is_told_by_stamps =
      frames.size() > 1 &&
      std::ranges::adjacent_find(frames, {}, &VideoFrame::time_s) == frames.end();
  for (const double stated : is_told_by_stamps ? std::span<const double>() : stated_rates_hz) {
    const auto is_in_turn = [&](const VideoFrame& frame) {
      return std::abs(frame.time_s - double(&frame - frames.data()) / stated) < 0.9 * unit_s;
    };
    if (!(stated > 0) || !std::ranges::all_of(frames, is_in_turn)) continue;
    video.rate_hz = stated;
    for (std::size_t i = 0; i < frames.size(); ++i) frames[i].time_s = double(i) / stated;
    return;
  }
  const auto repeats = std::ranges::unique(frames, {}, &VideoFrame::time_s);
  frames.erase(repeats.begin(), repeats.end());
  const double measured = frames.size() > 1 ? measured_rate_hz(frames) : 1;
  std::vector<double> rates;
  for (const double stated : stated_rates_hz) {
    if (std::abs(stated / measured - 1) < 0.03) rates.push_back(stated);
  }
  rates.push_back(measured);
  const auto kept =
      std::ranges::find_if(rates, [&](double rate) { return keeps_rate(frames, rate, unit_s); });
  video.is_steady = kept != rates.end();
  video.rate_hz = video.is_steady ? *kept : rates[0];
  if (!video.is_steady) return;
  for (VideoFrame& frame : frames) {
    frame.time_s = std::round(frame.time_s * video.rate_hz) / video.rate_hz;
  }
}

}  // namespace recto
