#include "host/markers/timing/dropped_frames.hpp"

#include <algorithm>
#include <tuple>

#include "host/markers/misfit/cheapest_path.hpp"

namespace recto {
namespace {

// For each number of ticks that may be added to a frame, relative to the best.
std::vector<double> costs_of_shifts(const MomentCosts& costs, const CameraClock& clock,
                                    std::int64_t frame, std::span<const std::int64_t> shifts) {
  MomentCosts::Probe probe = costs.probe(frame);
  std::vector<double> row;
  double least = NAN;
  for (const std::int64_t shift : shifts) {
    least =
        std::fmin(least, row.emplace_back(costs.cost(probe, clock.time_of(double(frame + shift)))));
  }
  for (double& cost : row) cost = std::isnan(cost) ? 0.2 : std::min(cost - least, 2.0);
  return row;
}

// Finds in which frames the shift goes from the one to the other, at once or bit by bit.
void place_between(const MomentCosts& costs, double step_cost, CameraClock& clock,
                   FrameShift before, FrameShift after) {
  constexpr std::int64_t frames_at_once = 48;
  if (after.frame == before.frame + 1) return clock.drop(after.frame, after.ticks - before.ticks);
  std::vector<std::int64_t> shifts{before.ticks}, frames{before.frame};
  while (shifts.back() != after.ticks) {
    shifts.push_back(shifts.back() + (after.ticks > before.ticks ? 1 : -1));
  }
  constexpr double forbidden = 1e9;
  std::vector table(1, std::vector(shifts.size(), forbidden));
  table[0].front() = 0;
  const std::int64_t stride = (after.frame - before.frame) / frames_at_once + 1;
  for (std::int64_t frame = before.frame + stride; frame < after.frame; frame += stride) {
    frames.push_back(frame);
    table.push_back(costs_of_shifts(costs, clock, frame, shifts));
  }
  frames.push_back(after.frame);
  table.emplace_back(shifts.size(), forbidden).back() = 0;
  std::vector<std::size_t> path = cheapest_path(table, step_cost);
  for (std::size_t at = 1; at < path.size(); ++at) {
    path[at] = std::max(path[at], path[at - 1]);
    if (path[at] == path[at - 1]) continue;
    place_between(costs, step_cost, clock, {frames[at - 1], shifts[path[at - 1]]},
                  {frames[at], shifts[path[at]]});
  }
}

// By how many standard errors the briskest of these frames prefer one shift to another.
double preference(const MomentCosts& costs, const CameraClock& line,
                  std::span<const MomentCosts::Probe> probes, const FrameSpan& frames, int own,
                  int other) {
  constexpr std::int64_t most_tried = 160;
  constexpr std::size_t most_used = 30;
  const bool has_spare_frames = frames.count() > 2 * std::ssize(probes) + 12;
  std::vector<MomentCosts::Probe> tried;
  const std::int64_t count = std::min(frames.count(), most_tried);
  for (std::int64_t at = 0; at < count; ++at) {
    const std::int64_t frame = frames.first + (2 * at + 1) * frames.count() / (2 * count);
    if (std::ranges::binary_search(probes, frame, {}, &MomentCosts::Probe::frame) &&
        has_spare_frames)
      continue;
    tried.push_back(costs.probe(frame));
    if (tried.back().seeds.empty()) tried.pop_back();
  }
  std::ranges::stable_sort(tried, std::greater(), [](const MomentCosts::Probe& probe) {
    return probe.seeds[probe.seeds.size() / 2].squared_speed_px();
  });
  double sum = 0, losses = 0, noise = 0, used = 0;
  for (MomentCosts::Probe& probe : tried) {
    const auto cost_with = [&](int shift) {
      return costs.cost(probe, line.time_of(double(probe.frame + shift)));
    };
    const double gain =
        costs.briskness(probe) * std::clamp(cost_with(other) - cost_with(own), -2.0, 2.0);
    if (std::isnan(gain)) continue;
    sum += gain, losses += gain < 0 ? gain * gain : 0;
    noise += std::pow(costs.scatter(double(probe.seeds.size())), 2);
    if (++used == most_used) break;
  }
  // True gains vary with the speed, so only the losses show how noisy they are.
  return used < 2 ? 0 : sum / std::sqrt(std::max(1.5 * noise, 3 * losses));
}

}  // namespace

void confirm_steps(const MomentCosts& costs, const CameraClock& line,
                   std::span<const MomentCosts::Probe> probes, std::span<int> steps) {
  constexpr double least_standard_errors = 4;
  std::map<std::tuple<std::size_t, std::size_t, int, int>, double> known;
  while (true) {
    double weakest = least_standard_errors;
    std::span<int> merged;
    int merged_step = 0;
    for (std::size_t first = 0, past = 0; first < steps.size(); first = past) {
      while (past < steps.size() && steps[past] == steps[first]) ++past;
      const FrameSpan frames{first > 0 ? probes[first].frame - 2 : line.frames.first,
                             past < steps.size() ? probes[past - 1].frame + 2 : line.frames.last};
      for (const std::size_t neighbour : {first - 1, past}) {
        if (neighbour >= steps.size()) continue;
        const auto [entry, is_new] =
            known.try_emplace({first, past, steps[first], steps[neighbour]});
        if (is_new) {
          entry->second = preference(costs, line, probes.subspan(first, past - first), frames,
                                     steps[first], steps[neighbour]);
        }
        if (entry->second >= weakest) continue;
        weakest = entry->second, merged = steps.subspan(first, past - first);
        merged_step = steps[neighbour];
      }
    }
    if (merged.empty()) return;
    std::ranges::fill(merged, merged_step);
  }
}

void place_drops(const MomentCosts& costs, std::span<const MomentCosts::Probe> probes,
                 std::span<const int> steps, CameraClock& clock) {
  for (std::size_t at = 1; at < steps.size(); ++at) {
    if (steps[at] == steps[at - 1]) continue;
    // A probe next to a drop may fit either side, so the search takes in one more where it can.
    const std::size_t before =
        at - 1 - (at > 2 && steps[at - 3] == steps[at - 1] && steps[at - 2] == steps[at - 1]);
    const std::size_t after =
        at + (at + 2 < steps.size() && steps[at + 1] == steps[at] && steps[at + 2] == steps[at]);
    place_between(costs, 2 * costs.step_cost(double(probes[at].seeds.size())), clock,
                  {probes[before].frame, steps[before] - steps[0]},
                  {probes[after].frame, steps[after] - steps[0]});
  }
}

void settle_drops(const MomentCosts& costs) {
  CameraClock clock = costs.film().clock();
  for (std::size_t at = 0; at < clock.shifts.size(); ++at) {
    FrameShift& shift = clock.shifts[at];
    const std::int64_t dropped = clock.dropped_at(at), reach = std::abs(dropped) + 6;
    const std::int64_t earlier = at > 0 ? clock.shifts[at - 1].frame : clock.frames.first;
    const std::int64_t later =
        at + 1 < clock.shifts.size() ? clock.shifts[at + 1].frame : clock.frames.last;
    const std::int64_t first = std::max(shift.frame - reach, earlier + 1);
    const std::int64_t last = std::min(shift.frame + reach, later - 1);
    double sum = 0, least = HUGE_VAL;
    for (std::int64_t frame = first, given = shift.frame; frame <= last; ++frame) {
      const double handicapped = sum + 0.01 * double(std::abs(frame - given));
      if (handicapped < least) least = handicapped, shift.frame = frame;
      const std::vector<double> row =
          costs_of_shifts(costs, clock, frame, std::array{shift.ticks - dropped, shift.ticks});
      sum += row[0] - row[1];
    }
  }
  costs.film().set_clock(clock);
}

}  // namespace recto
