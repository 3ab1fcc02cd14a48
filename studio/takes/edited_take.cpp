#include "studio/takes/edited_take.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "host/base/text.hpp"
#include "host/io/trajectories/marker_labels.hpp"
#include "pipeline/json/writer.hpp"
#include "pipeline/takes/studio_files.hpp"
#include "studio/table_draft.hpp"
#include "studio/takes/trial_table.hpp"

namespace recto::studio {
namespace {

TableDraft::Cells cells_of(const TrackEdit& edit, const OutputFrame& output) {
  // To a micrometre, and never with three decimals, which could be read as thousands.
  const int decimals = std::max(4, int(std::ceil(std::log10(metres_per_job_unit(output)))) + 6);
  TableDraft::Cells cells{{EditColumn::edit, track_edit_words.at(std::size_t(edit.kind))}};
  const auto add_position = [&](const TrackAnchor& anchor, std::size_t column) {
    for (const double along : anchor.position) cells[column++] = TableDraft::Fixed{along, decimals};
  };
  const auto add_track = [&](const AnchoredTrack& track, std::size_t name, std::size_t anchor) {
    if (track.name.empty()) return;
    cells[name] = (track.name.find_first_of("=+-@") == 0 ? "'" : "") + track.name;
    if (!track.anchor) return;
    cells[anchor] = std::to_string(track.anchor->frame);
    add_position(*track.anchor, anchor + 1);
  };
  for (const std::size_t end : {0, 1}) {
    if (edit.ends[end]) add_position(*edit.ends[end], EditColumn::end_positions[end]);
  }
  add_track(edit.track, EditColumn::track, EditColumn::anchor);
  add_track(edit.to, EditColumn::to, EditColumn::to_anchor);
  if (edit.first) cells[EditColumn::first] = std::to_string(*edit.first);
  if (edit.last) cells[EditColumn::last] = std::to_string(*edit.last);
  cells[EditColumn::within] = TableDraft::Fixed{edit.within.value(), decimals};
  return cells;
}

[[noreturn]] void refuse_stale_tracks() {
  throw HttpError(409, "the take's tracks have changed since they were shown",
                  "This step was not carried out. Look again, and repeat it.");
}

}  // namespace

EditedTake::EditedTake(const PlayedTake& take, FileState file)
    : take_(take),
      file_(std::move(file)),
      tracks_(take.header().markers, take.stretches(), take.header().has_marker_set) {
  if (!take.is_editable()) {
    error_ = "To edit this take, run the job again. If it is up to date, use `recto run --force`.";
    return;
  }
  try {
    edits_ = read_track_edits(file_.bytes.value_or(""), file_.path);
  } catch (const Error& error) {
    error_ = error.what();
  }
  const Anchors anchors(edits_, take.header().output, take.samples_of());
  for (const TrackEdit& edit : edits_) outcomes_.push_back(replay_edit(edit, anchors, tracks_));
}

std::string EditedTake::version() const {
  return std::to_string(Fingerprint().add(take_.version()).add(file_.bytes.value_or("")).value());
}

bool EditedTake::is_named(std::uint32_t track) const {
  const bool has_foreign_label =
      take_.header().is_imported && track < take_.header().markers.size();
  const std::string& name = tracks_.name(track);
  return !track_number(name) && !(has_foreign_label && is_placeholder_label(name));
}

// An earlier trial may be in use, or be the user's own, so none is replaced.
std::filesystem::path EditedTake::unused_trial_path() const {
  const std::string& edits = file_.path.native();
  const std::string stem = edits.substr(0, edits.size() - track_edits_ending.size());
  std::filesystem::path path = fmt::format("{}{}", stem, trial_ending);
  for (int number = 2; exists(symlink_status(path)); ++number) {
    path = fmt::format("{}-{}{}", stem, number, trial_ending);
  }
  return path;
}

void EditedTake::require_current(const Json& request) const {
  if (error_) throw std::runtime_error(*error_);
  if (request.at("version") != version()) refuse_stale_tracks();
}

Reply EditedTake::answer() const {
  const SamplesOfFrame samples_of = take_.samples_of();
  std::vector<StoredJson> tracks, edits;
  for (const std::uint32_t track : tracks_.listed()) {
    std::vector<std::array<std::int64_t, 3>> pieces;
    for (const auto& [frames, source] : tracks_.pieces(track)) {
      pieces.push_back({frames.first, frames.last, source});
    }
    JsonObject out;
    out.add("name", tracks_.name(track)).add("is_named", is_named(track));
    if (const auto worst = take_.peaks().worst_of(tracks_.pieces(track), samples_of)) {
      out.add("worst", [&](JsonObject& point) { JSON_MEMBERS(point, *worst, frame, rms_px); });
    }
    tracks.push_back({out.add("pieces", pieces).text()});
  }
  for (const TrackEdit& edit : edits_) {
    JsonObject out;
    out.add("edit", track_edit_words.at(std::size_t(edit.kind)));
    out.add("track", edit.track.name).add("to", edit.to.name);
    JSON_MEMBERS(out, edit, line, first, last);
    JSON_MEMBERS(out, outcomes_[edits.size()], is_applied, remark);
    edits.push_back({out.text()});
  }
  std::vector<std::array<std::int64_t, 2>> windows;
  for (const FrameRange& window : take_.windows()) windows.push_back({window.first, window.last});

  const KeptHeader& header = take_.header();
  JsonObject out;
  out.add("version", version()).add("file", file_.path.filename().string()).add("error", error_);
  out.add("trial", unused_trial_path().filename().string());
  if (take_.is_editable()) out.add("up", header.output.up);
  if (header.rate_hz > 0) out.add("rate", header.rate_hz);
  out.add("windows", windows).add("tracks", tracks).add("edits", edits);
  return {"application/json", out.text()};
}

TrackEdit EditedTake::anchored_edit(const Json& request) const {
  TrackEdit edit{.kind = track_edit_kind(request.at("edit").get<std::string>(), {}),
                 .track = {request.at("track").get<std::string>()},
                 .to = {composed(trimmed(request.value("to", "")))}};
  if (request.contains("first")) edit.first = request["first"].get<std::int64_t>();
  if (request.contains("last")) edit.last = request["last"].get<std::int64_t>();
  check_track_edit(edit, {});

  const auto pieces_of = [&](const AnchoredTrack& wanted) {
    const std::optional<std::uint32_t> track = tracks_.find(wanted.name);
    if (track) return tracks_.pieces(*track);
    throw Error(fmt::format("the take has no track \"{}\"", wanted.name),
                "Choose one of the list.");
  };
  const auto anchor = [&](AnchoredTrack& wanted, const TrackPieces& pieces) {
    const PlacedAnchor placed = place_anchor(pieces, take_.header().output, take_.samples_of());
    wanted.anchor = placed.anchor;
    edit.within = std::min(placed.within, edit.within.value_or(INFINITY));
    return placed.ends;
  };
  const TrackPieces own = pieces_within(pieces_of(edit.track), edit.frames());
  if (own.empty()) {
    throw Error(fmt::format("{} has no point in those frames", edit.track.name),
                "Go to a frame in which it is seen.");
  }
  const auto [start, end] = anchor(edit.track, own);
  if (edit.kind == TrackEditKind::join || edit.kind == TrackEditKind::swap) {
    if (const TrackPieces other = pieces_of(edit.to); !other.empty()) anchor(edit.to, other);
  }
  // Solved anew, the track may reach into frames that the user has never looked at.
  const bool runs_on = edit.kind == TrackEditKind::cut || edit.kind == TrackEditKind::swap;
  const bool renames = edit.kind == TrackEditKind::name && !track_number(edit.track.name) &&
                       !tracks_.find(edit.to.name);
  if (!runs_on && !renames) {
    edit.first = start.frame;
    edit.last = end.frame;
    edit.ends = {start, end};
  }
  return edit;
}

FileChange EditedTake::change_for(const Json& request) const {
  require_current(request);
  TableDraft draft(file_.bytes.value_or(""), file_.path, track_edit_columns());
  if (request.contains("line")) {
    const auto line = request["line"].get<std::int64_t>();
    if (std::ranges::count(edits_, line, &TrackEdit::line) == 0) refuse_stale_tracks();
    draft.remove_row(line);
    return {file_.path, file_.bytes, draft.text()};
  }
  const TableDraft::Cells cells = cells_of(anchored_edit(request), take_.header().output);
  for (const auto& [column, value] : cells) draft.require_column(column, "");
  draft.add_row(cells);

  // What counts is what a run will read.
  const EditedTake tried(take_, {file_.path, draft.text()});
  if (tried.error_) throw std::runtime_error(*tried.error_);
  const EditOutcome& outcome = tried.outcomes_.at(edits_.size());
  if (!outcome.is_applied) throw std::runtime_error(outcome.remark);
  return {file_.path, file_.bytes, tried.file_.bytes};
}

FileChange EditedTake::trial_for(const Json& request) const {
  require_current(request);
  const std::filesystem::path path = unused_trial_path();
  if (request.at("trial") != path.filename().string()) refuse_stale_tracks();
  std::vector<std::uint32_t> named = tracks_.listed();
  std::erase_if(named, [&](auto own) { return !is_named(own) || tracks_.pieces(own).empty(); });
  return {path, std::nullopt, trial_table(take_, tracks_, named)};
}

}  // namespace recto::studio
