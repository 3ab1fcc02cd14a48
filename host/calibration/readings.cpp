#include "host/calibration/readings.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <optional>
#include <ranges>

#include "host/base/stop.hpp"

namespace recto::calibration {
namespace {

constexpr double still_cell_px = 2;
constexpr std::size_t most_dots_searched = 16;
constexpr std::size_t most_readings = 6;
constexpr double shortest_wand_px = 4;
constexpr double resting_px = 4;
constexpr std::size_t most_frames_at_rest = 10;

using Cell = std::array<std::int64_t, 3>;

Cell cell_of(const Dot& dot) {
  return {dot.camera, std::llround(dot.px.x() / still_cell_px),
          std::llround(dot.px.y() / still_cell_px)};
}

int count_around(const std::map<Cell, int>& counts, const Cell& cell) {
  int count = 0;
  for (int across = -1; across <= 1; ++across) {
    const auto last = counts.upper_bound({cell[0], cell[1] + across, cell[2] + 1});
    for (auto at = counts.lower_bound({cell[0], cell[1] + across, cell[2] - 1}); at != last; ++at) {
      count += at->second;
    }
  }
  return count;
}

struct SearchedDot {
  Dot dot;
  double doubt = 0;  // Grows with its distance from any steady path through the adjacent frames.
};

std::vector<SearchedDot> steadiest_dots(const View& view, const View* before, const View* after) {
  std::vector<SearchedDot> searched;
  for (const Dot& dot : view.dots) {
    double swerve_px = 1e4;
    for (std::size_t i = 0; before && after && i < before->dots.size(); ++i) {
      for (const Dot& next : after->dots) {
        swerve_px = std::min(swerve_px, (before->dots[i].px + next.px - 2 * dot.px).norm());
      }
    }
    searched.push_back({dot, std::log1p(std::min(swerve_px, 30.0))});
  }
  std::ranges::stable_sort(searched, {}, &SearchedDot::doubt);
  searched.resize(std::min(searched.size(), most_dots_searched));
  return searched;
}

struct RankedReading {
  std::vector<Dot> dots;
  double doubt = 0;
};

// The dots between two ends. Perspective shifts them along the wand, but only the lens across it.
std::optional<RankedReading> read_between(const Target& wand, std::span<const SearchedDot> dots,
                                          const SearchedDot& start, const SearchedDot& end) {
  const Eigen::Vector2d span = end.dot.px - start.dot.px;
  const double length_px = span.norm();
  if (length_px < shortest_wand_px) return std::nullopt;
  const Eigen::Vector2d along = span / length_px, across(-along.y(), along.x());
  const Eigen::Vector2d along_weight = along / (0.5 + 0.03 * length_px);
  const Eigen::Vector2d across_weight = across / (0.5 + 0.005 * length_px);

  const auto [first, last] = wand.gauges[0];
  RankedReading reading;
  for (int marker = 0; marker < std::ssize(wand.markers); ++marker) {
    const double share = (wand.markers[marker] - wand.markers[first]).x() / wand.gauge_length();
    const SearchedDot* found = marker == first ? &start : marker == last ? &end : nullptr;
    double least_misfit = found ? 0 : 16;
    for (const SearchedDot& other : dots) {
      const Eigen::Vector2d residual = other.dot.px - start.dot.px - share * span;
      const double misfit =
          Eigen::Vector2d(residual.dot(along_weight), residual.dot(across_weight)).squaredNorm();
      if (misfit < least_misfit && &other != &start && &other != &end) {
        found = &other, least_misfit = misfit;
      }
    }
    if (!found) return std::nullopt;
    reading.dots.push_back({found->dot.camera, marker, found->dot.px, found->dot.px_per_frame});
    reading.doubt += least_misfit + found->doubt;
  }
  return reading;
}

std::vector<std::vector<Dot>> read_wand(const Target& wand, std::span<const SearchedDot> dots) {
  std::vector<RankedReading> ranked;
  for (const SearchedDot& start : dots) {
    for (const SearchedDot& end : dots) {
      if (auto reading = read_between(wand, dots, start, end)) ranked.push_back(*reading);
    }
  }
  std::ranges::stable_sort(ranked, {}, &RankedReading::doubt);
  ranked.resize(std::min(ranked.size(), most_readings));
  std::vector<std::vector<Dot>> readings;
  readings.reserve(ranked.size());
  for (RankedReading& reading : ranked) readings.push_back(std::move(reading.dots));
  return readings;
}

std::vector<std::vector<Dot>> read_labels(const Target& target, const View& view) {
  if (target.reversed.empty()) return {view.dots};
  std::vector<Dot> turned = view.dots;
  for (Dot& dot : turned) dot.marker = target.reversed[dot.marker];
  return {view.dots, turned};
}

// By most of a few dots in each camera that saw both frames.
bool is_in_same_place(const Frame& frame, const Frame& earlier) {
  int votes = 0;
  for (const View& view : frame.views) {
    const View* before = earlier.view_of(view.camera);
    if (!before || view.readings.empty()) continue;
    for (const Dot& dot : view.readings[0] | std::views::take(3)) {
      const auto is_near = [&](const Dot& other) {
        return (other.px - dot.px).norm() < resting_px;
      };
      votes += std::ranges::any_of(before->dots, is_near) ? 1 : -1;
    }
  }
  return votes > 0;
}

}  // namespace

int drop_still_dots(Recording& recording) {
  std::map<Cell, int> counts;
  for (const Frame& frame : recording.frames) {
    throw_if_stopped();
    for (const View& view : frame.views) {
      if (view.is_labelled()) continue;
      for (const Dot& dot : view.dots) ++counts[cell_of(dot)];
    }
  }
  const int most_visits = std::max(20, int(recording.frames.size() / 5));
  const auto is_still = [&](const Dot& dot) {
    return count_around(counts, cell_of(dot)) > most_visits;
  };
  int dropped = 0;
  for (Frame& frame : recording.frames) {
    throw_if_stopped();
    for (View& view : frame.views) dropped += int(std::erase_if(view.dots, is_still));
    std::erase_if(frame.views, [](const View& view) { return view.dots.empty(); });
  }
  return dropped;
}

void add_readings(Recording& recording) {
  std::vector<Frame>& frames = recording.frames;
  for (std::size_t index = 0; index < frames.size(); ++index) {
    throw_if_stopped();
    for (View& view : frames[index].views) {
      if (view.is_labelled()) {
        view.readings = read_labels(recording.target, view);
      } else if (recording.target.shape == Target::Shape::wand) {
        const View* before = index > 0 ? frames[index - 1].view_of(view.camera) : nullptr;
        const View* after =
            index + 1 < frames.size() ? frames[index + 1].view_of(view.camera) : nullptr;
        view.readings = read_wand(recording.target, steadiest_dots(view, before, after));
      }
    }
  }
}

int drop_resting_frames(Recording& recording) {
  std::vector<Frame> kept;
  for (Frame& frame : recording.frames) {
    throw_if_stopped();
    // Twice as many are asked, so that a frame with wrong dots does not end a rest.
    const auto latest = std::span(kept).last(std::min(kept.size(), 2 * most_frames_at_rest));
    const std::size_t alike = std::ranges::count_if(
        latest, [&](const Frame& earlier) { return is_in_same_place(frame, earlier); });
    if (alike < most_frames_at_rest) kept.push_back(std::move(frame));
  }
  const int dropped = int(recording.frames.size() - kept.size());
  recording.frames = std::move(kept);
  return dropped;
}

}  // namespace recto::calibration
