#include "pipeline/preview/worst_points.hpp"

#include <algorithm>
#include <cmath>

namespace recto {

bool has_pixel_error(const TrajectorySample& sample) {
  return sample.views > 0 && std::isfinite(sample.rms_px);
}

void WorstPoints::add(std::span<const TrajectorySample> frame) {
  constexpr std::size_t most_entries = 10;
  const auto error_of = [](const Entry& entry) { return entry.point.rms_px; };
  std::shared_ptr<const std::vector<TrajectorySample>> copy;
  for (const TrajectorySample& point : frame) {
    if (!has_pixel_error(point)) continue;
    if (entries_.size() == most_entries && point.rms_px <= error_of(entries_.back())) continue;
    const auto own = std::ranges::find(entries_, point.marker,
                                       [](const Entry& entry) { return entry.point.marker; });
    if (own != entries_.end()) {
      if (point.rms_px <= error_of(*own)) continue;
      entries_.erase(own);
    }
    if (!copy) copy = std::make_shared<std::vector<TrajectorySample>>(frame.begin(), frame.end());
    entries_.insert(std::ranges::upper_bound(entries_, point.rms_px, std::greater(), error_of),
                    {point, copy});
    if (entries_.size() > most_entries) entries_.pop_back();
  }
}

}  // namespace recto
