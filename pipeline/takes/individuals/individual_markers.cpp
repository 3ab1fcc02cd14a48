#include "pipeline/takes/individuals/individual_markers.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <numeric>
#include <set>

#include "host/base/text.hpp"
#include "host/io/motion/camera_names.hpp"

namespace recto {
namespace {

std::vector<std::string> names_of(const identity::Cast& cast, const Roster& roster,
                                  const std::string& unnamed) {
  std::vector<std::string> names;
  for (const identity::Individual& own : cast.individuals) {
    names.push_back(own.label == identity::nobody ? "" : roster.owners[own.label].name);
  }
  int number = 0;
  for (std::string& name : names) {
    while (name.empty()) {
      const std::string next = unnamed + std::to_string(++number);
      if (std::ranges::count(names, next) == 0) name = next;
    }
  }
  return names;
}

// With a take's name of 200 bytes, the file's stays under 255.
std::string fit_for_a_file(std::string name) {
  constexpr std::size_t most_bytes = 40;
  const auto is_forbidden = [](unsigned char letter) {
    return letter < ' ' || letter == '/' || letter == '\\' || letter == ':';
  };
  std::ranges::replace_if(name, is_forbidden, '_');
  std::size_t length = std::min(name.size(), most_bytes);
  while (length < name.size() && length > 0 && (name[length] & 0xc0) == 0x80) --length;
  return name.substr(0, length);
}

}  // namespace

IndividualMarkers markers_of(const identity::Cast& cast, const Roster& roster,
                             const std::string& unnamed) {
  IndividualMarkers markers{names_of(cast, roster, unnamed)};
  const bool is_alone = !cast.is_by_labels && cast.individuals.size() == 1;
  const auto shown = [&](const MarkerName& name) {
    return is_alone ? MarkerName{"", name.part} : name;
  };
  if (cast.is_by_labels) {
    markers.names = roster.by_name.names;
  } else {
    std::vector<std::string> owners = markers.individuals;
    std::ranges::sort(owners, natural_less);
    for (const std::string& owner : owners) {
      for (const std::string& part : roster.parts) markers.names.push_back(shown({owner, part}));
    }
    for (const MarkerName& name : roster.scenery) markers.names.push_back(shown(name));
  }
  std::map<MarkerName, std::uint32_t> places;
  for (std::uint32_t place = 0; place < markers.names.size(); ++place) {
    places.emplace(roster.with_owner(markers.names[place]), place);
  }
  const auto place_of = [&](const MarkerName& name) {
    const auto found = places.find(shown(name));
    return found == places.end() ? MarkerList::left_out : found->second;
  };
  for (const std::string& owner : markers.individuals) {
    std::vector<std::uint32_t>& own = markers.of_parts.emplace_back();
    for (const std::string& part : roster.parts) own.push_back(place_of({owner, part}));
  }
  for (const MarkerName& name : roster.scenery) markers.of_scenery.push_back(place_of(name));
  return markers;
}

std::vector<std::string> make_fit_for_files(IndividualMarkers& markers) {
  std::set<std::string> taken;
  std::vector<std::string*> unfit;
  for (std::string& name : markers.individuals) {
    if (fit_for_a_file(name) != name || !taken.insert(folded(name)).second) unfit.push_back(&name);
  }
  std::vector<std::string> sentences;
  std::map<std::string, std::string> changes;
  for (std::string* const name : unfit) {
    std::string fit = fit_for_a_file(*name);
    for (int copy = 2; !taken.insert(folded(fit)).second; ++copy) {
      fit = fmt::format("{}-{}", fit_for_a_file(*name), copy);
    }
    sentences.push_back(
        fmt::format(R"("{}" is called "{}", so that it can have a file of its own.)", *name, fit));
    changes[*name] = fit;
    *name = fit;
  }
  for (MarkerName& marker : markers.names) {
    if (changes.contains(marker.owner)) marker.owner = changes[marker.owner];
  }
  return sentences;
}

}  // namespace recto
