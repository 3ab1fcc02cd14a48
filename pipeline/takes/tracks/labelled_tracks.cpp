#include "pipeline/takes/tracks/labelled_tracks.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <set>

#include "host/base/text.hpp"
#include "host/base/units.hpp"
#include "host/markers/labels/labeller.hpp"
#include "pipeline/results/take_result.hpp"
#include "pipeline/takes/sample_spans.hpp"
#include "pipeline/takes/tracks/labelled_trial.hpp"

namespace recto {
namespace {

// Consecutive frames of the take, as the labeller wants them.
struct Window {
  // A track is cut at a longer gap anyway, so the frames in between need not be held.
  static constexpr int longest_step = 8;

  struct Run {
    std::uint32_t track;
    int first;
    std::vector<labels::Spot> path;
  };
  std::vector<std::int64_t> frames;  // In the take, for each of its own.
  std::vector<Run> runs;

  Window(SampleSpan samples, const std::vector<bool>& is_offered) {
    std::vector<std::size_t> open(is_offered.size(), samples.size());
    for (const TrajectorySample& sample : samples) {
      if (frames.empty() || frames.back() != sample.frame) {
        const auto step =
            frames.empty() ? 1
                           : std::min<std::int64_t>(sample.frame - frames.back(), longest_step + 1);
        frames.insert(frames.end(), step, sample.frame);
      }
      if (!is_offered[sample.marker]) continue;
      const int frame = int(frames.size()) - 1;
      std::size_t& run = open[sample.marker];
      if (run >= runs.size() ||
          frame - runs[run].first - std::ssize(runs[run].path) >= longest_step) {
        run = runs.size();
        runs.push_back({sample.marker, frame});
      }
      runs[run].path.resize(frame - runs[run].first, labels::unseen());
      runs[run].path.push_back(spot_of(sample, samples[0]));
    }
  }
};

// In the fullest of some frames.
double spacing_of(const Tracks& tracks) {
  labels::Posture fullest;
  for (const FrameRange& chunk : tracks.samples.cut_into_chunks(tracks.samples.size() / 16)) {
    const std::vector<TrajectorySample> frame = tracks.load({chunk.first, chunk.first});
    if (frame.size() <= fullest.size()) continue;
    fullest.clear();
    for (const TrajectorySample& sample : frame) fullest.push_back(spot_of(sample, frame[0]));
  }
  return labels::spacing_of({&fullest, 1});
}

// Without units on both sides, the power of ten that makes the markers about as far apart.
labels::MarkerSet in_units_of(const LabelledTrial& trial, const Tracks& tracks,
                              const std::string& units) {
  const std::optional<double> from = metres_per_unit(trial.units), to = metres_per_unit(units);
  if (from && to) return trial.marker_set(*from / *to);
  const double known = from.value_or(1) / to.value_or(1);
  const double ratio = spacing_of(tracks) / (known * labels::spacing_of(trial.postures));
  return trial.marker_set(std::isnormal(ratio) ? known * std::pow(10, std::round(std::log10(ratio)))
                                               : known);
}

class TakeLabeller {
 public:
  TakeLabeller(const Take& take, const LabelledTrial& trial, const Tracks& tracks,
               const std::vector<bool>& is_still)
      : trial_(trial),
        is_still_(is_still),
        set_(in_units_of(trial, tracks, take.settings.output.units)),
        renaming_{trial.names, std::vector<std::vector<Renaming::Stretch>>(tracks.markers.size())},
        samples_(trial.names.size() + tracks.markers.size()) {
    std::set<std::string> of_bodies;
    for (const BodyTemplate& body : take.settings.motion.bodies) {
      for (std::size_t at = 0; at < body.markers.size(); ++at) of_bodies.insert(body.label(at));
    }
    for (const std::string& name : trial.names) of_bodies.erase(name);
    int number = 0;
    for (const std::string& name : tracks.markers) {
      is_offered_.push_back(!of_bodies.contains(name));
      if (!is_offered_.back()) {
        renaming_.tracks[is_offered_.size() - 1] = {{-largest_frame, renaming_.markers.size()}};
      }
      renaming_.markers.push_back(is_offered_.back() ? fmt::format("track{}", ++number) : name);
    }
  }

  void add(SampleSpan samples) {
    const Window window(samples, is_offered_);
    std::vector<labels::Piece> runs;
    for (const auto& [track, first, path] : window.runs) {
      const auto before = carried_.find(track);
      const bool goes_on =
          before != carried_.end() && first == 0 && before->second.frame + 1 == window.frames[0];
      runs.push_back({track, first, path, goes_on ? before->second.label : labels::no_label});
    }
    labels::Labelling found = labels::label_tracks(set_, runs, int(window.frames.size()));
    is_worn_differently_ |= found.is_worn_differently;
    std::ranges::stable_sort(found.pieces, {}, &labels::Piece::first);
    for (const labels::Piece& piece : found.pieces) {
      enter(piece, window.frames[piece.first]);
      carried_[piece.track] = {window.frames[piece.last()], piece.label};
    }
  }

  Renaming finish(Findings& findings) && {
    std::vector<bool> is_used;
    std::uint64_t named = 0, all = 0;
    for (std::size_t marker = 0; marker < samples_.size(); ++marker) {
      const bool is_label = marker<trial_.names.size(), is_seen = samples_[marker]> 0;
      is_used.push_back(is_seen || (!is_label && !is_offered_[marker - trial_.names.size()]));
      all += samples_[marker], named += is_label ? samples_[marker] : 0;
      if (is_label && !is_seen) result_.missing.push_back(trial_.names[marker]);
      result_.unnamed_tracks += !is_label && is_seen;
    }
    if (named == 0) {
      throw Error({trial_.file}, "the markers of this trial are not to be found in the take",
                  "Give `label_from` a trial of the same marker set, and check the units of both.");
    }
    result_.named_share = shortened(double(named) / double(all));
    findings.summary += fmt::format(", {:.1f}% named", 100 * result_.named_share);
    warn(findings);
    findings.result.edit<TakeResult>().labels = result_;
    renaming_.keep_only(is_used);
    return std::move(renaming_);
  }

 private:
  struct TrackEnd {
    std::int64_t frame;
    int label;
  };

  void enter(const labels::Piece& piece, std::int64_t first_frame) {
    const bool is_named = piece.label != labels::no_label;
    std::optional<std::uint32_t> marker =
        is_named ? piece.label : trial_.names.size() + piece.track;
    if (!is_named && is_still_[piece.track]) marker.reset();
    if (marker) samples_[*marker] += std::ranges::count_if(piece.path, labels::is_seen);
    std::vector<Renaming::Stretch>& stretches = renaming_.tracks[piece.track];
    if (!stretches.empty() && stretches.back().marker == marker) return;
    result_.cuts += !stretches.empty(), result_.pieces += is_named;
    stretches.push_back({first_frame, marker});
  }

  void warn(Findings& findings) const {
    const std::string trial = trial_.file.filename();
    if (is_worn_differently_) {
      findings.warnings.push_back(fmt::format(
          "the markers do not sit as they do in {}, so their names rest on the anatomy alone. "
          "Those of a cluster may be exchanged, or even left and right. Check them in `recto "
          "studio`, which can then label the other takes from this one.",
          trial));
    }
    if (result_.named_share < 0.9) {
      findings.warnings.push_back(
          fmt::format("{:.0f}% of the points fit no marker of {}, or more than one, and stay "
                      "unnamed. Name them "
                      "in `recto studio`, or use a trial in which the subject moves every joint.",
                      100 * (1 - result_.named_share), trial));
    }
  }

  const LabelledTrial& trial_;
  const std::vector<bool>& is_still_;
  labels::MarkerSet set_;
  Renaming renaming_;
  std::vector<std::uint64_t> samples_;  // Of each new marker.
  std::vector<bool> is_offered_;        // Each track.
  std::map<std::uint32_t, TrackEnd> carried_;
  bool is_worn_differently_ = false;
  LabelsResult result_{.trial = trial_.file.filename(), .names = trial_.names};
};

}  // namespace

Renaming label_take(const Take& take, const LabelledTrial& trial, const Tracks& tracks,
                    const std::vector<bool>& is_still, Findings& findings) {
  // About ten seconds of a person at 240 Hz. The windows are of one size, so that none is too
  // short.
  constexpr std::uint64_t window_samples = 160'000;
  const std::uint64_t windows = tracks.samples.size() / window_samples + 1;
  TakeLabeller labeller(take, trial, tracks, is_still);
  for (const FrameRange& chunk :
       tracks.samples.cut_into_chunks(tracks.samples.size() / windows * 51 / 50 + 1024)) {
    labeller.add(tracks.load(chunk));
  }
  return std::move(labeller).finish(findings);
}

}  // namespace recto
