#include "host/markers/timing/camera_clock.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <numeric>

namespace recto {

std::int64_t CameraClock::tick_of(std::int64_t frame) const {
  const auto next = std::ranges::upper_bound(shifts, frame, {}, &FrameShift::frame);
  return next == shifts.begin() ? frame : frame + next[-1].ticks;
}

std::optional<std::int64_t> CameraClock::frame_of(std::int64_t tick) const {
  const auto next = std::ranges::partition_point(
      shifts, [&](const FrameShift& shift) { return shift.frame + shift.ticks <= tick; });
  const std::int64_t frame = next == shifts.begin() ? tick : tick - next[-1].ticks;
  if (frame < frames.first || frame > frames.last) return std::nullopt;
  if (next != shifts.end() && frame >= next->frame) return std::nullopt;
  return frame;
}

ClockTerms CameraClock::basis(double tick) const {
  ClockTerms values{1, (tick - middle()) / half_length()};
  const double angle = std::numbers::pi * (std::clamp(values[1], -1.0, 1.0) + 1) / 2;
  for (int term = 2; term < clock_term_count; ++term) values[term] = std::sin((term - 1) * angle);
  return values;
}

double CameraClock::time_of(double tick) const {
  if (!wanders()) return tick + terms[0] + terms[1] * (tick - middle()) / half_length();
  return std::inner_product(terms.begin(), terms.end(), basis(tick).begin(), tick);
}

double CameraClock::tick_at(double time) const {
  if (terms[1] == 0 && !wanders()) return time - terms[0];
  double tick = middle() + (time - middle() - terms[0]) / period();
  for (int round = 0; round < 3 && wanders(); ++round) tick += (time - time_of(tick)) / period();
  return tick;
}

void CameraClock::set_line(double tick, double time, double period) {
  terms = {time - tick + (period - 1) * (middle() - tick), (period - 1) * half_length()};
}

void CameraClock::drop(std::int64_t frame, std::int64_t count) {
  auto shift = std::ranges::lower_bound(shifts, frame, {}, &FrameShift::frame);
  if (shift == shifts.end() || shift->frame != frame) {
    shift = shifts.insert(shift, {frame, tick_of(frame) - frame});
  }
  for (auto later = shift; later != shifts.end(); ++later) later->ticks += count;
  if (dropped_at(shift - shifts.begin()) == 0) shifts.erase(shift);
}

std::int64_t CameraClock::dropped_at(std::size_t shift) const {
  return shifts[shift].ticks - (shift > 0 ? shifts[shift - 1].ticks : 0);
}

bool CameraClock::wanders() const {
  return std::any_of(terms.begin() + 2, terms.end(), [](double term) { return term != 0; });
}

bool CameraClock::is_whole() const {
  return terms[0] == std::round(terms[0]) && terms[1] == 0 && !wanders();
}

}  // namespace recto
