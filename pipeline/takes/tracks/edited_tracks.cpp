#include "pipeline/takes/tracks/edited_tracks.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "host/base/stop.hpp"
#include "host/base/text.hpp"
#include "pipeline/takes/edits/replay.hpp"
#include "pipeline/takes/take_budget.hpp"

namespace recto {
namespace {

// Only of the markers that an edit could touch, so that the others' gaps cost no memory.
SourceStretches stretches_to_edit(const Tracks& tracks, std::span<const TrackEdit> edits,
                                  const Anchors& anchors) {
  std::set<std::string_view> names;
  for (const TrackEdit& edit : edits) names.insert(edit.track.name), names.insert(edit.to.name);
  std::vector<bool> is_wanted;
  for (const std::string& marker : tracks.markers) is_wanted.push_back(names.contains(marker));
  for (const std::uint32_t source : anchors.sources()) is_wanted[source] = true;

  SourceStretches stretches(tracks.markers.size());
  for (const FrameRange& chunk : tracks.samples.cut_into_chunks(TakeBudget::chunk_length)) {
    throw_if_stopped();
    for (const TrajectorySample& at : tracks.load(chunk)) {
      if (is_wanted[at.marker]) extend_stretches(stretches[at.marker], at.frame);
    }
  }
  return stretches;
}

void replay_and_warn(const std::filesystem::path& file, std::span<const TrackEdit> edits,
                     const Anchors& anchors, TrackEditor& editor,
                     std::vector<std::string>& warnings) {
  constexpr std::size_t most_warnings = 10;
  std::size_t remarks = 0;
  std::array<std::vector<std::string>, 2> further_lines;  // Not applied, and applied.
  for (const TrackEdit& edit : edits) {
    throw_if_stopped();
    const auto [is_applied, remark] = replay_edit(edit, anchors, editor);
    if (remark.empty()) continue;
    if (++remarks > most_warnings) {
      further_lines[is_applied].push_back(std::to_string(edit.line));
      continue;
    }
    warnings.push_back(fmt::format("{}: this edit is {} {}", to_string({file, edit.line}),
                                   is_applied ? "applied, but" : "not applied:", remark));
  }
  for (const bool is_applied : {false, true}) {
    const std::vector<std::string>& lines = further_lines[is_applied];
    if (lines.empty()) continue;
    warnings.push_back(fmt::format("{}: also {}: {} {}. The studio gives the reasons.",
                                   file.string(), is_applied ? "in doubt" : "not applied",
                                   lines.size() > 1 ? "lines" : "line",
                                   list_in_words(lines, "and", 50)));
  }
}

Tracks with_owners(const Tracks& tracks, const TrackEditor& editor, WorkContext& context) {
  Tracks edited{{}, {context.scratch_folder(), TakeBudget::short_run_bytes}};
  std::vector<std::uint32_t> places;
  for (const std::uint32_t track : editor.listed()) {
    places.resize(std::max<std::size_t>(places.size(), track + 1));
    places[track] = edited.markers.size();
    edited.markers.push_back(editor.name(track));
  }
  for (const FrameRange& chunk : tracks.samples.cut_into_chunks(TakeBudget::chunk_length)) {
    throw_if_stopped();
    std::vector<TrajectorySample> samples = tracks.samples.load(chunk);
    for (TrajectorySample& at : samples) at.marker = editor.owner(at.marker, at.frame);
    std::erase_if(samples, [](const auto& at) { return at.marker == TrackEditor::deleted; });
    for (TrajectorySample& at : samples) at.marker = places[at.marker];
    edited.samples.add(samples);
  }
  edited.samples.finish();
  return edited;
}

}  // namespace

Tracks apply_edits(const Take& take, Tracks tracks, WorkContext& context) {
  const std::filesystem::path& file = take.edits.value();
  const std::vector<TrackEdit> edits = read_track_edits(read_file(file), file);
  if (edits.empty()) return tracks;
  const Anchors anchors(edits, take.settings.output, [&](std::int64_t frame) {
    return tracks.samples.load({frame, frame});
  });
  TrackEditor editor(tracks.markers, stretches_to_edit(tracks, edits, anchors),
                     take.settings.naming.label_from.has_value());
  replay_and_warn(file, edits, anchors, editor, context.findings().warnings);
  Tracks edited = with_owners(tracks, editor, context);
  if (edited.samples.size() == 0) {
    throw Error({file}, "the edits delete every point of the take", "Remove one of them.");
  }
  return edited;
}

}  // namespace recto
