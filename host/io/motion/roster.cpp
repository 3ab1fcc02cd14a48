#include "host/io/motion/roster.hpp"

#include <algorithm>
#include <set>

#include "host/base/error.hpp"
#include "host/io/motion/camera_names.hpp"

namespace recto {
namespace {

// Those that could be taken for each other: most of each one's parts have namesakes.
std::set<std::string> alike_objects(std::span<const MarkerName> names) {
  std::map<std::string, std::set<std::string>> owners_of_parts;
  for (const MarkerName& name : names) {
    if (!name.owner.empty()) owners_of_parts[name.part].insert(name.owner);
  }
  std::map<std::string, int> balances;
  for (const auto& [part, owners] : owners_of_parts) {
    for (const std::string& owner : owners) balances[owner] += owners.size() > 1 ? 1 : -1;
  }
  std::set<std::string> alike;
  for (const auto& [owner, balance] : balances) {
    if (balance > 0) alike.insert(owner);
  }
  return alike;
}

// Numbers things as they come, and then in their final order.
template <typename Thing>
class Numbering {
 public:
  void add(const Thing& thing) {
    if (numbers_.try_emplace(thing, things_.size()).second) things_.push_back(thing);
  }

  template <typename Name>
  void sort_naturally(Name name_of) {
    std::ranges::sort(things_);
    std::ranges::stable_sort(things_, natural_less, name_of);
    for (std::uint32_t at = 0; at < things_.size(); ++at) numbers_[things_[at]] = at;
  }

  std::uint32_t number_of(const Thing& thing) const { return numbers_.at(thing); }
  const std::vector<Thing>& things() const { return things_; }

 private:
  std::map<Thing, std::uint32_t> numbers_;
  std::vector<Thing> things_;
};

using OwnerKey = std::pair<std::string, Roster::Naming>;

OwnerKey owner_key(const std::string& owner, const AnimalTrack* track) {
  using enum Roster::Naming;
  if (track != nullptr && track->is_ranked) return {owner, by_place};
  if (!owner.empty()) return {owner, named};
  return {owner, track != nullptr && track->kind == OwnerKind::track ? by_row : by_place};
}

}  // namespace

MarkerName Roster::with_owner(const MarkerName& name) const {
  const std::size_t colon = name.part.find(':');
  if (!are_objects || !name.owner.empty() || colon == std::string::npos) return name;
  return {name.part.substr(0, colon), name.part.substr(colon + 1)};
}

std::unique_ptr<Roster> MarkerRegister::roster() const {
  constexpr std::size_t most_objects = 16;
  auto roster = std::make_unique<Roster>(Roster{.are_objects = tracks_.empty()});
  if (!roster->are_objects && !shows_several_at_once(tracks_)) return nullptr;
  std::vector<MarkerName> names;
  for (const Entry& entry : entries_) names.push_back(roster->with_owner(entry.name));
  std::set<std::string> objects;
  if (roster->are_objects) {
    objects = alike_objects(names);
    if (objects.size() < 2 || objects.size() > most_objects) return nullptr;
  }
  const auto owner_of = [&](std::size_t at) -> std::optional<OwnerKey> {
    const AnimalTrack* track = entries_[at].track ? &tracks_[*entries_[at].track] : nullptr;
    const bool is_owned =
        roster->are_objects ? objects.contains(names[at].owner) : !(track && track->is_scenery());
    return is_owned ? std::optional(owner_key(names[at].owner, track)) : std::nullopt;
  };
  Numbering<OwnerKey> owners;
  Numbering<std::string> parts;
  Numbering<MarkerName> scenery;
  for (std::size_t at = 0; at < names.size(); ++at) {
    const std::optional<OwnerKey> owner = owner_of(at);
    if (owner) owners.add(*owner), parts.add(names[at].part);
    if (!owner) scenery.add(names[at]);
  }
  owners.sort_naturally(&OwnerKey::first);
  if (!is_ordered_)
    parts.sort_naturally(std::identity()), scenery.sort_naturally(&MarkerName::text);
  for (std::size_t at = 0; at < names.size(); ++at) {
    const std::optional<OwnerKey> owner = owner_of(at);
    roster->roles.push_back(
        {owner ? owners.number_of(*owner) : Roster::no_owner,
         owner ? parts.number_of(names[at].part) : scenery.number_of(names[at])});
  }
  for (const auto& [name, naming] : owners.things()) roster->owners.push_back({name, naming});
  roster->parts = parts.things();
  roster->scenery = scenery.things();
  try {
    std::vector<std::string> unheeded;
    roster->by_name = list(unheeded);
  } catch (const Error&) {
    // Geometry matches those who have no name in common.
  }
  return roster;
}

}  // namespace recto
