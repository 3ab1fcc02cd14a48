#include "host/io/motion/marker_register.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "host/base/error.hpp"
#include "host/base/fingerprint.hpp"
#include "host/io/motion/camera_names.hpp"

namespace recto {

void MarkerRegister::renumber(ObservationBlock& block) {
  std::vector<std::uint32_t> numbers(block.markers.size());
  for (std::size_t marker = 0; marker < numbers.size(); ++marker) {
    numbers[marker] = number_of(block, marker);
  }
  for (Observation& seen : block.observations) {
    seen.marker = numbers[seen.marker];
    if (block.owner_kind == OwnerKind::object) continue;
    tracks_[entries_[seen.marker].track.value()].see(seen);
  }
  is_ordered_ = is_ordered_ && block.markers_are_ordered;
}

std::uint32_t MarkerRegister::number_of(const ObservationBlock& block, std::size_t marker) {
  Entry entry{block.name_of(marker), !block.owners.empty()};
  if (block.owner_kind != OwnerKind::object) {
    entry.track =
        track_numbers_.try_emplace({block.source, entry.name.owner}, tracks_.size()).first->second;
    if (entry.track == tracks_.size()) {
      const bool is_openpose = !sources_[block.source].files.empty();
      tracks_.push_back({block.source, entry.name.owner, block.owner_kind, is_openpose});
    }
  }
  const auto [known, is_new] = numbers_.try_emplace({entry.track, entry.name}, entries_.size());
  if (!is_new) return known->second;
  if (entries_.size() == most_markers) {
    throw Error({sources_[block.source].path},
                fmt::format("the files name more than {} markers", most_markers),
                "Check that the marker column holds names, and remove stray tracks.");
  }
  hashes_.push_back(Fingerprint().add(entry.name.part).value());
  entries_.push_back(std::move(entry));
  return known->second;
}

std::vector<std::optional<MarkerName>> MarkerRegister::final_names(
    std::vector<std::string>& warnings) const {
  const auto animals = match_animals(tracks_, sources_, warnings);
  std::vector<std::optional<MarkerName>> names;
  std::map<std::string, std::string> first_owners;  // Of each part.
  bool needs_owners = false;
  for (const Entry& entry : entries_) {
    const std::optional<std::string> owner = entry.track ? animals[*entry.track] : entry.name.owner;
    names.push_back(owner ? std::optional(MarkerName{*owner, entry.name.part}) : std::nullopt);
    if (!owner || !entry.is_owned) continue;
    needs_owners |= first_owners.try_emplace(entry.name.part, *owner).first->second != *owner;
    needs_owners |= entry.track && tracks_[*entry.track].kind == OwnerKind::individual;
  }
  if (needs_owners) return names;
  for (std::optional<MarkerName>& name : names) {
    if (name) name->owner.clear();
  }
  return names;
}

MarkerList MarkerRegister::list(std::vector<std::string>& warnings) const {
  const std::vector<std::optional<MarkerName>> names = final_names(warnings);
  MarkerList list;
  std::map<std::string, std::uint32_t> ranks;
  for (const std::optional<MarkerName>& name : names) {
    if (name && ranks.try_emplace(name->text()).second) list.names.push_back(*name);
  }
  if (!is_ordered_) std::ranges::sort(list.names, natural_less, &MarkerName::text);
  for (std::uint32_t rank = 0; rank < list.names.size(); ++rank) {
    ranks[list.names[rank].text()] = rank;
  }
  for (const std::optional<MarkerName>& name : names) {
    list.ranks.push_back(name ? ranks[name->text()] : MarkerList::left_out);
  }
  return list;
}

}  // namespace recto
