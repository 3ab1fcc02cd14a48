#include "pipeline/takes/tracks/take_writer.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "host/base/text.hpp"
#include "pipeline/results/take_result.hpp"
#include "pipeline/takes/edits/kept_tracks.hpp"
#include "pipeline/takes/tracks/edited_tracks.hpp"
#include "pipeline/takes/tracks/file_writer.hpp"
#include "pipeline/takes/tracks/labelled_tracks.hpp"
#include "pipeline/takes/tracks/labelled_trial.hpp"
#include "pipeline/takes/tracks/still_tracks.hpp"

namespace recto {
namespace {

// The points wait on disk until their tracks have names.
class NamingWriter final : public TakeWriter {
 public:
  NamingWriter(const Take& take, TakeContent content, const TakeBudget& budget,
               WorkContext& context, bool writes)
      : take_(take),
        naming_(take.settings.naming),
        content_(std::move(content)),
        budget_(budget),
        context_(context),
        writes_(writes),
        tracks_{content_.markers, {context.scratch_folder(), TakeBudget::short_run_bytes}},
        still_(content_.markers.size()) {}

  void add(std::span<const TrajectorySample> samples) override {
    std::vector<TrajectorySample> inside;
    if (naming_.volume) {
      std::ranges::copy_if(samples, std::back_inserter(inside), [&](const auto& sample) {
        return naming_.volume->holds(sample.position);
      });
      dropped_.outside_points += samples.size() - inside.size();
      samples = inside;
    }
    tracks_.samples.add(samples);
    still_.add(samples);
  }

  void finish() override {
    tracks_.samples.finish();
    if (tracks_.samples.size() == 0) {
      throw Error(take_.settings.place.location("volume"),
                  "no point of the take is in its `volume`",
                  "Give the volume in the units and axes of the take's output.");
    }
    Renaming renaming = name_tracks();
    if (take_.edits) {
      Tracks named{renaming.markers, {context_.scratch_folder(), TakeBudget::short_run_bytes}};
      renaming.apply(tracks_, [&](auto samples) { named.samples.add(samples); });
      named.samples.finish();
      if (writes_) keep_tracks(take_, named, context_);
      tracks_ = apply_edits(take_, std::move(named), context_);
      renaming = Renaming::keeping(tracks_.markers);
    }
    TakeResult& result = context_.findings().result.edit<TakeResult>();
    if (result.labels) renaming.put_first(result.labels->names);
    content_.markers = renaming.markers;
    if (result.solution) result.solution->markers = content_.markers.size();
    if (result.imported) result.imported->markers = content_.markers.size();
    const auto files = open_file_writer(take_, content_, budget_, context_, writes_);
    renaming.apply(tracks_, [&](auto samples) { files->add(samples); });
    files->finish();
  }

 private:
  // A marker that has a name is wanted, unless the job says otherwise.
  std::vector<bool> find_reflections() const {
    if (!naming_.drops_still.value_or(content_.is_tracked || naming_.label_from)) {
      return std::vector<bool>(tracks_.markers.size());
    }
    std::vector<bool> is_still =
        naming_.drops_still || naming_.label_from ? still_.find() : still_.find_apart(tracks_);
    for (std::size_t track = 0; track < markers_of_bodies(); ++track) is_still[track] = false;
    return is_still;
  }

  // They come first among tracked markers.
  std::size_t markers_of_bodies() const {
    std::size_t count = 0;
    for (const BodyTemplate& body : take_.settings.motion.bodies) count += body.markers.size();
    return content_.is_tracked ? count : 0;
  }

  Renaming name_tracks() {
    Findings& findings = context_.findings();
    const std::vector<bool> is_still = find_reflections();
    Renaming renaming = Renaming::keeping(tracks_.markers);
    if (naming_.label_from) {
      const LabelledTrial trial = read_labelled_trial(naming_.label_from->text, findings.warnings);
      renaming = label_take(take_, trial, tracks_, is_still, findings);
    } else {
      std::vector<bool> is_used;
      for (std::size_t track = 0; track < is_still.size(); ++track) {
        const bool has_name = !content_.is_tracked || track < markers_of_bodies();
        is_used.push_back(!is_still[track] && (has_name || still_.samples_of(track) > 0));
      }
      renaming.keep_only(is_used);
    }
    for (const auto& stretches : renaming.tracks) {
      const auto is_dropped = [](const Renaming::Stretch& stretch) { return !stretch.marker; };
      dropped_.still_tracks += is_still[&stretches - renaming.tracks.data()] &&
                               std::ranges::any_of(stretches, is_dropped);
    }
    if (dropped_.outside_points > 0) {
      findings.summary += fmt::format(", {} outside the volume", dropped_.outside_points);
    }
    if (dropped_.still_tracks + dropped_.outside_points > 0)
      findings.result.edit<TakeResult>().dropped = dropped_;
    if (dropped_.still_tracks > 0 && !naming_.drops_still && !naming_.label_from) {
      findings.warnings.push_back(fmt::format(
          "{} that never moved, away from the subject, {} taken for reflections and left out. To "
          "keep such markers, set drop_still = false.",
          counted(dropped_.still_tracks, "track"), dropped_.still_tracks == 1 ? "is" : "are"));
    }
    return renaming;
  }

  const Take& take_;
  const NamingSettings& naming_;
  TakeContent content_;
  TakeBudget budget_;
  WorkContext& context_;
  bool writes_;
  Tracks tracks_;
  StillTracks still_;
  DroppedResult dropped_;
};

}  // namespace

std::unique_ptr<TakeWriter> open_take_writer(const Take& take, TakeContent content,
                                             const TakeBudget& budget, WorkContext& context,
                                             bool writes) {
  const NamingSettings& naming = take.settings.naming;
  if (naming.label_from && !content.individuals.empty()) {
    throw Error(naming.label_from->where,
                "`label_from` cannot name the keypoints of several individuals",
                "Remove it. `skeleton` or `marker_names` gives keypoints their names.");
  }
  const bool is_named = take.edits || naming.label_from || naming.volume ||
                        naming.drops_still.value_or(content.is_tracked);
  if (!is_named) return open_file_writer(take, content, budget, context, writes);
  return std::make_unique<NamingWriter>(take, std::move(content), budget, context, writes);
}

}  // namespace recto
