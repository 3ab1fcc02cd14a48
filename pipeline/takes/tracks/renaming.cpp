#include "pipeline/takes/tracks/renaming.hpp"

#include <algorithm>
#include <numeric>
#include <utility>

#include "host/base/stop.hpp"
#include "pipeline/takes/sample_spans.hpp"
#include "pipeline/takes/take_budget.hpp"

namespace recto {

Renaming Renaming::keeping(std::vector<std::string> markers) {
  Renaming same{std::move(markers)};
  for (std::uint32_t track = 0; track < same.markers.size(); ++track) {
    same.tracks.push_back({{-largest_frame, track}});
  }
  return same;
}

void Renaming::keep_only(const std::vector<bool>& is_used) {
  std::vector<std::uint32_t> order;
  for (std::uint32_t marker = 0; marker < markers.size(); ++marker) {
    if (is_used[marker]) order.push_back(marker);
  }
  reorder(order);
}

void Renaming::put_first(const std::vector<std::string>& names) {
  std::vector<std::uint32_t> order(markers.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, {},
                           [&](auto marker) { return std::ranges::find(names, markers[marker]); });
  reorder(order);
}

void Renaming::reorder(const std::vector<std::uint32_t>& order) {
  std::vector<std::optional<std::uint32_t>> places(markers.size());
  std::vector<std::string> names = std::exchange(markers, {});
  for (const std::uint32_t marker : order) {
    places[marker] = markers.size();
    markers.push_back(std::move(names[marker]));
  }
  for (std::vector<Stretch>& stretches : tracks) {
    for (Stretch& stretch : stretches) {
      if (stretch.marker) stretch.marker = places[*stretch.marker];
    }
  }
}

void Renaming::apply(const Tracks& from, const TrajectorySink& sink) const {
  std::vector<TrajectorySample> renamed;
  for (const FrameRange& chunk : from.samples.cut_into_chunks(TakeBudget::chunk_length)) {
    throw_if_stopped();
    renamed.clear();
    for (const TrajectorySample& sample : from.load(chunk)) {
      const auto next =
          std::ranges::upper_bound(tracks[sample.marker], sample.frame, {}, &Stretch::first_frame);
      if (const auto marker = std::prev(next)->marker)
        renamed.emplace_back(sample).marker = *marker;
    }
    for_each_stretch(std::span(renamed), share_frame, [](std::span<TrajectorySample> frame) {
      std::ranges::sort(frame, {}, &TrajectorySample::marker);
    });
    sink(renamed);
  }
}

}  // namespace recto
