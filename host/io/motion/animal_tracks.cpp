#include "host/io/motion/animal_tracks.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <functional>
#include <set>
#include <utility>

#include "host/base/error.hpp"
#include "host/base/stop.hpp"
#include "host/base/text.hpp"

namespace recto {
namespace {

using AnimalNames = std::vector<std::optional<std::string>>;

void join_runs(std::vector<FrameRange>& runs) {
  std::ranges::sort(runs, {}, &FrameRange::first);
  std::vector<FrameRange> joined;
  for (const FrameRange& run : runs) {
    if (joined.empty() || run.first > joined.back().last + 1) joined.push_back(run);
    joined.back().include(run.last);
  }
  runs = std::move(joined);
}

std::int64_t frames_of(const AnimalTrack& track) {
  std::int64_t frames = 0;
  for (const FrameRange& run : track.runs) frames += run.count();
  return frames;
}

// Such as track_0 and individual1.
bool is_made_up(const std::string& name) {
  const std::string word = folded(name.substr(0, name.find_last_not_of("0123456789_ ") + 1));
  constexpr std::string_view words[] = {"", "track", "individual", "ind", "animal", "id"};
  return std::ranges::count(words, word) > 0;
}

bool is_runner_up(const AnimalTrack& track) { return track.is_ranked && !track.name.empty(); }

// The tracks of one camera that never share a frame.
class Timeline {
 public:
  // Those in which the track is seen beside one of its own name, and beside another.
  std::pair<std::int64_t, std::int64_t> shared_frames(const AnimalTrack& track) const {
    std::int64_t same = 0, other = 0;
    for (const FrameRange& run : track.runs) {
      for (auto at = by_last_frame_.lower_bound(run.first);
           at != by_last_frame_.end() && at->second.first <= run.last; ++at) {
        const auto& [first, owner] = at->second;
        (owner->name == track.name ? same : other) +=
            std::min(run.last, at->first) - std::max(run.first, first) + 1;
      }
    }
    return {same, other};
  }

  bool try_to_add(const AnimalTrack& track) {
    if (shared_frames(track).second > 0) return false;
    for (const FrameRange& run : track.runs) by_last_frame_[run.last] = {run.first, &track};
    return true;
  }

 private:
  std::map<std::int64_t, std::pair<std::int64_t, const AnimalTrack*>> by_last_frame_;
};

class AnimalMatcher {
 public:
  AnimalMatcher(std::span<const AnimalTrack> tracks, std::span<const ObservationSource> sources)
      : tracks_(tracks), sources_(sources) {
    std::multimap<std::int64_t, const AnimalTrack*, std::greater<>> longest_first;
    for (const AnimalTrack& track : tracks) {
      if (track.runs.empty()) continue;
      ++cameras_of_[track.name];
      if (!track.is_scenery()) longest_first.emplace(frames_of(track), &track);
    }
    for (const auto& [frames, track] : longest_first) {
      View& view = views_[track->source];
      const bool is_main = view.timeline.try_to_add(*track);
      (is_main ? view.main_frames : view.other_frames) += frames;
      if (is_main) main_.insert(track);
    }
  }

  // And whether the tracks' names hide that.
  bool shows_one_animal() const {
    std::set<std::string> chosen_names;
    for (const AnimalTrack* track : main_) {
      if (!is_made_up(track->name)) chosen_names.insert(track->name);
    }
    const auto has_only_strays = [](const auto& entry) {
      return entry.second.other_frames <= entry.second.main_frames / 4;
    };
    return chosen_names.size() < 2 && std::ranges::all_of(views_, has_only_strays) &&
           std::ranges::any_of(main_, [&](auto track) { return meets_other_names(*track); });
  }

  AnimalNames as_one_animal(std::vector<std::string>& warnings) const {
    const auto is_main = [&](const AnimalTrack& track) { return main_.contains(&track); };
    const auto is_kept = [&](const AnimalTrack& track) {
      return is_main(track) || track.is_scenery();
    };
    if (cameras_of_.size() - cameras_of_.count("") > 1) {
      warnings.push_back(fmt::format(
          "every camera shows one animal, so {} are taken to be the same.", listed(is_main)));
    }
    warn_of("as false detections beside the animal", std::not_fn(is_kept), warnings);
    AnimalNames names;
    for (const AnimalTrack& track : tracks_) {
      names.push_back(is_kept(track) ? std::optional<std::string>("") : std::nullopt);
    }
    return names;
  }

  AnimalNames by_name(std::vector<std::string>& warnings) const {
    const auto is_shared = [&](const AnimalTrack& track) {
      const auto cameras = cameras_of_.find(track.name);
      return views_.size() < 2 || (cameras != cameras_of_.end() && cameras->second > 1);
    };
    if (!std::ranges::any_of(tracks_, is_shared) && !tracks_.empty()) {
      throw Error({sources_[tracks_[0].source].path},
                  fmt::format("no two cameras have an animal of the same name: there are {}",
                              listed([](const AnimalTrack&) { return true; })),
                  "Track the animals in every video, and give each the same name in all of them.");
    }
    warn_of("since no other camera has that name", std::not_fn(is_shared), warnings);
    AnimalNames names;
    for (const AnimalTrack& track : tracks_) {
      // A project of DeepLabCut lists its individuals, so all its takes have the same markers.
      const bool is_kept = is_shared(track) || track.kind == OwnerKind::individual;
      names.push_back(is_kept ? std::optional(track.name) : std::nullopt);
    }
    return names;
  }

 private:
  struct View {
    Timeline timeline;
    std::int64_t main_frames = 0, other_frames = 0;
  };

  bool meets_other_names(const AnimalTrack& track) const {
    throw_if_stopped();
    std::int64_t balance = 0;
    for (const auto& [source, view] : views_) {
      if (source == track.source) continue;
      const auto [same, other] = view.timeline.shared_frames(track);
      balance += other - same;
    }
    return balance > 0;
  }

  template <typename Test>
  std::string listed(Test is_listed) const {
    std::vector<std::string> names;
    for (const AnimalTrack& track : tracks_) {
      if (track.runs.empty() || !is_listed(track)) continue;
      names.push_back(fmt::format(
          "{} in {} ({})", track.name.empty() ? "the untracked animal" : '"' + track.name + '"',
          sources_[track.source].path.filename().string(), counted(frames_of(track), "frame")));
    }
    return list_in_words(names);
  }

  template <typename Test>
  void warn_of(const char* reason, Test is_left_out, std::vector<std::string>& warnings) const {
    const std::string names = listed(is_left_out);
    if (!names.empty()) warnings.push_back(fmt::format("not solved, {}: {}.", reason, names));
  }

  std::span<const AnimalTrack> tracks_;
  std::span<const ObservationSource> sources_;
  std::map<std::uint16_t, View> views_;    // By source.
  std::map<std::string, int> cameras_of_;  // How many see an animal of that name.
  std::set<const AnimalTrack*> main_;      // Those in the timelines.
};

}  // namespace

void AnimalTrack::see(const Observation& seen) {
  const std::int64_t frame = seen.frame;
  rows += std::exchange(last_line, seen.line) != seen.line;
  if (runs.empty() || frame < runs.back().first || frame > runs.back().last + 1)
    runs.emplace_back();
  runs.back().include(frame);
}

bool shows_several_at_once(std::vector<AnimalTrack> tracks) {
  std::map<std::uint16_t, Timeline> timelines;
  for (AnimalTrack& track : tracks) {
    if (track.is_scenery()) continue;
    join_runs(track.runs);
    const bool is_untracked = track.kind == OwnerKind::track && track.name.empty();
    if (is_untracked && track.rows > frames_of(track)) return true;
    if (!timelines[track.source].try_to_add(track)) return true;
  }
  return false;
}

AnimalNames match_animals(std::vector<AnimalTrack> tracks,
                          std::span<const ObservationSource> sources,
                          std::vector<std::string>& warnings) {
  for (AnimalTrack& track : tracks) {
    join_runs(track.runs);
    if (!is_runner_up(track)) continue;
    if (track.name == "2") {
      warnings.push_back(fmt::format(
          "{} shows several people in some frames; the most confident one of each frame is used, "
          "who may not be the same in every camera",
          sources[track.source].path.string()));
    }
    track.runs.clear();
  }
  const AnimalMatcher matcher(tracks, sources);
  AnimalNames names =
      matcher.shows_one_animal() ? matcher.as_one_animal(warnings) : matcher.by_name(warnings);
  for (std::size_t at = 0; at < tracks.size(); ++at) {
    if (tracks[at].is_ranked)
      names[at] = is_runner_up(tracks[at]) ? std::nullopt : std::optional("");
  }
  return names;
}

}  // namespace recto
