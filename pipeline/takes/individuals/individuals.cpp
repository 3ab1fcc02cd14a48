#include "pipeline/takes/individuals/individuals.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <numeric>
#include <set>

#include "host/markers/individuals/tracklets.hpp"
#include "pipeline/takes/individuals/detection_reader.hpp"
#include "pipeline/takes/individuals/individual_markers.hpp"
#include "pipeline/takes/individuals/individuals_report.hpp"

namespace recto {
namespace {

using identity::nobody;

std::vector<identity::LabelKind> kinds_of_labels(const Roster& roster) {
  using enum identity::LabelKind;
  std::set<std::string> shared;
  for (const MarkerName& name : roster.by_name.names) shared.insert(name.owner);
  std::vector<identity::LabelKind> kinds;
  for (const auto& [name, naming] : roster.owners) {
    kinds.push_back(naming != Roster::Naming::named            ? place
                    : roster.are_objects                       ? object
                    : !shared.contains(name)                   ? stray
                    : name.back() >= '0' && name.back() <= '9' ? numbered
                                                               : personal);
  }
  return kinds;
}

std::vector<std::int64_t> sampled_frames(const Recording& recording) {
  std::set<std::int64_t> frames;
  for (const Observation& seen : recording.sample.observations()) frames.insert(seen.frame);
  return {frames.begin(), frames.end()};
}

// For each label, the individual who bears its name.
std::vector<int> bearers_of(const identity::Cast& cast, const Roster& roster) {
  std::vector<int> bearers(roster.owners.size(), cast.individuals.size() == 1 ? 0 : nobody);
  for (int at = 0; at < std::ssize(cast.individuals); ++at) {
    if (cast.individuals[at].label != nobody) bearers[cast.individuals[at].label] = at;
  }
  return bearers;
}

bool names_hold_throughout(const identity::Identities& found) {
  return found.cast.is_by_labels &&
         std::ranges::all_of(found.tracking.pieces, [&](const identity::Piece& piece) {
           return piece.individual != nobody &&
                  found.cast.individuals[piece.individual].label == piece.label;
         });
}

// Writes the observations again, each under its individual's marker.
class Relabeller {
 public:
  Relabeller(const identity::Scene& scene, const identity::Identities& found, const Roster& roster,
             const IndividualMarkers& markers, Recording& result)
      : found_(found),
        roster_(roster),
        markers_(markers),
        result_(result),
        follower_(scene),
        bearers_(bearers_of(found.cast, roster)) {
    for (const MarkerName& name : markers.names)
      hashes_.push_back(Fingerprint().add(name.part).value());
  }

  void add(ObservedInstant& observed) {
    identity::Instant& instant = observed.instant;
    if (!instant.detections.empty()) follower_.follow(instant);
    kept_.clear();
    taken_.clear();
    // Of two claims to one individual, that which other cameras confirm comes first.
    for (const bool is_proven : {true, false}) {
      for (std::size_t at = 0; at < instant.detections.size(); ++at) {
        const identity::Piece& piece = found_.tracking.piece_of(instant.detections[at], instant);
        if (piece.is_proven == is_proven) keep(observed.of_detections[at], piece.individual);
      }
    }
    for (const std::span<const Observation> views : observed.others) {
      const std::uint32_t owner = roster_.roles[views[0].marker].owner;
      owner == Roster::no_owner ? keep_as(views, markers_.of_scenery)
                                : keep(views, bearers_[owner]);
    }
    result_.store.add(kept_);
    result_.sample.add(kept_, hashes_);
  }

 private:
  void keep(std::span<const Observation> views, int individual) {
    if (individual == nobody || !taken_.emplace(views[0].camera, individual).second) return;
    keep_as(views, markers_.of_parts[individual]);
  }

  void keep_as(std::span<const Observation> views, std::span<const std::uint32_t> markers) {
    for (Observation seen : views) {
      seen.marker = markers[roster_.roles[seen.marker].part];
      if (seen.marker != MarkerList::left_out) kept_.push_back(seen);
    }
  }

  const identity::Identities& found_;
  const Roster& roster_;
  const IndividualMarkers& markers_;
  Recording& result_;
  identity::TrackletFollower follower_;
  std::vector<int> bearers_;
  std::vector<std::uint64_t> hashes_;
  std::vector<Observation> kept_;
  std::set<std::pair<int, int>> taken_;  // Cameras and individuals.
};

// A project of DeepLabCut may list more than a take shows. The files are all open at once.
std::vector<std::string> those_with_files(const identity::Identities& found,
                                          std::span<const std::string> names,
                                          std::vector<std::string>& warnings) {
  constexpr std::size_t most_files = 100;
  std::set<int> seen;
  for (const identity::Piece& piece : found.tracking.pieces) seen.insert(piece.individual);
  seen.erase(nobody);
  if (seen.size() > most_files) {
    warnings.push_back(
        fmt::format("the take has {} individuals, and over {} get no TRC files of their own. If "
                    "there are fewer in truth, set `individuals`.",
                    seen.size(), most_files));
  }
  if (seen.size() < 2 || seen.size() > most_files) return {};
  std::vector<std::string> present;
  for (const int individual : seen) present.push_back(names[individual]);
  return present;
}

Recording as_named(const Take& take, Recording recording, const MarkerList& list,
                   std::vector<std::string>& warnings) {
  recording.marker_rank = list.ranks;
  name_markers(take, list.names, recording, warnings);
  recording.roster.reset();
  return recording;
}

}  // namespace

Recording match_individuals(const Take& take, Recording recording, const TakeBudget& budget,
                            WorkContext& context) {
  std::vector<std::string>& warnings = context.findings().warnings;
  const std::shared_ptr<const Roster> roster = recording.roster;
  if (!roster) {
    doubt_count(take, 1, warnings);
    return recording;
  }
  if (roster->are_objects &&
      roster->owners.size() * take.cameras->size() > most_detections_at_once) {
    return as_named(take, std::move(recording), roster->by_name, warnings);
  }
  const DetectionReader reader(take, recording, budget);
  std::vector<std::uint16_t> sources(take.cameras->size());
  identity::Scene scene{*take.cameras, kinds_of_labels(*roster), roster->parts.size(),
                        sampled_frames(recording)};
  scene.read = [&](FrameSpan frames, std::span<const std::int64_t> lags, const auto& visit) {
    reader.read(frames, lags, [&](ObservedInstant& observed) {
      for (const auto views : observed.of_detections) sources[views[0].camera] = views[0].source;
      if (!observed.instant.detections.empty()) visit(observed.instant);
    });
  };
  const identity::Identities found = identity::identify(scene, take.settings.individuals.count);

  IndividualMarkers markers =
      markers_of(found.cast, *roster, take.sources[0].files.empty() ? "individual" : "person");
  bool has_files = markers.individuals.size() > 1;
  if (roster->are_objects) {
    // A [[body]] may know them by their names.
    IndividualMarkers renamed = markers;
    has_files = make_fit_for_files(renamed).empty();
  } else if (has_files) {
    std::ranges::move(make_fit_for_files(markers), std::back_inserter(warnings));
  }
  report_individuals(take, *roster, {found, markers.individuals, sources}, context.findings());
  if (has_files) recording.individuals = those_with_files(found, markers.individuals, warnings);
  MarkerList list{markers.names, roster->by_name.ranks};
  if (names_hold_throughout(found)) return as_named(take, std::move(recording), list, warnings);

  Recording matched{.store =
                        ObservationStore(context.scratch_folder(), TakeBudget::short_run_bytes)};
  Relabeller relabeller(scene, found, *roster, markers, matched);
  reader.read(identity::all_frames, found.lags, [&](ObservedInstant& own) { relabeller.add(own); });
  matched.store.finish();
  if (matched.store.size() == 0) {
    throw Error({take.sources[0].path}, "no keypoint of the take is confident enough to be used",
                "Lower `min_confidence`, or export the tracks again.");
  }
  recording.store = std::move(matched.store);
  recording.sample = std::move(matched.sample);
  list.ranks.resize(list.names.size());
  std::iota(list.ranks.begin(), list.ranks.end(), 0);
  return as_named(take, std::move(recording), list, warnings);
}

}  // namespace recto
