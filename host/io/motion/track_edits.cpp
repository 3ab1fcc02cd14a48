#include "host/io/motion/track_edits.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "host/base/text.hpp"
#include "host/io/table/row_reader.hpp"
#include "host/io/trajectories/marker_labels.hpp"

namespace recto {
namespace {

class TrackEditRow {
 public:
  TrackEditRow(const TableLayout& layout, const RowReader& row) : layout_(layout), row_(row) {}

  TrackEdit edit() const {
    TrackEdit edit{.line = row_.line(),
                   .kind = track_edit_kind(row_.name(place(EditColumn::edit)), row_.where()),
                   .track = track(EditColumn::track, EditColumn::anchor),
                   .first = frame(EditColumn::first),
                   .last = frame(EditColumn::last)};
    if (has(EditColumn::to)) edit.to = track(EditColumn::to, EditColumn::to_anchor);
    if (has(EditColumn::within)) edit.within = row_.number(place(EditColumn::within));
    edit.ends = {anchor(EditColumn::first, EditColumn::end_positions[0]),
                 anchor(EditColumn::last, EditColumn::end_positions[1])};
    check_track_edit(edit, row_.where());
    return edit;
  }

 private:
  std::size_t place(std::size_t column) const { return layout_.columns[column].value(); }

  bool has(std::size_t column) const {
    if (!layout_.columns[column]) return false;
    const std::string_view cell = trimmed(row_.text(place(column)));
    return column == EditColumn::to ? !cell.empty() : !is_missing_value(cell);
  }

  std::optional<std::int64_t> frame(std::size_t column) const {
    return has(column) ? std::optional(row_.whole_number(place(column))) : std::nullopt;
  }

  std::optional<TrackAnchor> anchor(std::size_t frame_column, std::size_t x) const {
    const int given = has(x) + has(x + 1) + has(x + 2);
    const bool is_end = frame_column == EditColumn::first || frame_column == EditColumn::last;
    if (given == 0 && (is_end || !has(frame_column))) return std::nullopt;
    if (given < 3 || !has(frame_column)) {
      const std::vector<WantedColumn> columns = track_edit_columns();
      const auto heading = [&](std::size_t column) { return columns[column].names[0]; };
      throw Error(row_.where(),
                  fmt::format("only some of `{}`, `{}`, `{}` and `{}` are filled in",
                              heading(frame_column), heading(x), heading(x + 1), heading(x + 2)),
                  "Give all four, for one point of the track, or none. The frames that are edited "
                  "go into `first` and `last`.");
    }
    const auto along = [&](std::size_t axis) { return row_.number(place(x + axis)); };
    return TrackAnchor{row_.whole_number(place(frame_column)), {along(0), along(1), along(2)}};
  }

  AnchoredTrack track(std::size_t column, std::size_t anchor_column) const {
    return {label_in_cell(row_.name(place(column))), anchor(anchor_column, anchor_column + 1)};
  }

  const TableLayout& layout_;
  const RowReader& row_;
};

}  // namespace

FrameRange TrackEdit::frames() const {
  constexpr std::int64_t far = std::numeric_limits<std::int64_t>::max();
  return {first.value_or(-far), last.value_or(far)};
}

std::vector<WantedColumn> track_edit_columns() {
  std::vector<WantedColumn> columns{{{"edit"}}, {{"track"}}};
  for (const std::string_view name :
       {"first", "last", "to", "frame", "x", "y", "z", "to_frame", "to_x", "to_y", "to_z", "within",
        "first_x", "first_y", "first_z", "last_x", "last_y", "last_z"}) {
    columns.push_back({.names = {std::string(name)}, .numeric = name != "to", .required = false});
  }
  return columns;
}

std::optional<std::uint64_t> track_number(std::string_view name) {
  constexpr std::string_view prefix = "track";
  if (!name.starts_with(prefix)) return std::nullopt;
  std::uint32_t number = 0;
  const auto [stop, failure] = std::from_chars(name.begin() + prefix.size(), name.end(), number);
  if (failure != std::errc() || stop != name.end()) return std::nullopt;
  return number;
}

TrackEditKind track_edit_kind(const std::string& word, const Location& where) {
  const auto* const found = std::ranges::find(track_edit_words, folded(word));
  if (found != track_edit_words.end()) return TrackEditKind(found - track_edit_words.begin());
  throw Error(where, fmt::format("\"{:.60}\" is not an edit", word),
              "Write name, unname, cut, join, swap or delete.");
}

void check_track_edit(const TrackEdit& edit, const Location& where) {
  using enum TrackEditKind;
  const char* const word = track_edit_words.at(std::size_t(edit.kind));
  const bool needs_to = edit.kind == name || edit.kind == join || edit.kind == swap;
  if (needs_to && edit.to.name.empty()) {
    throw Error(where, fmt::format("`{}` needs a name in the column `to`", word), "Fill it in.");
  }
  if (!needs_to && !edit.to.name.empty()) {
    throw Error(where, fmt::format("`{}` has no use for the column `to`", word),
                "Empty that cell. To give some frames a name, use `name` with `first` and `last`.");
  }
  if (std::ranges::any_of(edit.to.name, [](unsigned char letter) { return letter < ' '; })) {
    throw Error(where, "a name cannot hold a tab or a line break", "Type it again.");
  }
  if (edit.kind == name && track_number(edit.to.name)) {
    throw Error(where, fmt::format("\"{}\" is what an unnamed track is called", edit.to.name),
                "Choose another name, or join the two tracks.");
  }
  if (edit.kind == cut && !edit.first) {
    throw Error(where, "`cut` needs a frame in the column `first`",
                "Give the first frame of the piece that is cut off.");
  }
  if (edit.frames().empty()) throw Error(where, "`last` is before `first`", "Exchange them.");
  if (edit.within && *edit.within <= 0) {
    throw Error(where, "`within` must be above 0",
                "Give a distance in the job's units, or empty the cell.");
  }
}

std::vector<TrackEdit> read_track_edits(std::string_view text, const std::filesystem::path& file) {
  text = without_byte_order_mark(without_end_mark(text));
  if (trimmed(text).empty()) return {};
  const TableLayout layout = find_layout(text, file, track_edit_columns());
  std::vector<TrackEdit> edits;
  for (RowReader row(layout, text.substr(layout.body.offset), layout.body.line); row.next();) {
    if (edits.size() == most_track_edits) {
      throw Error(row.where(), fmt::format("a take can have at most {} edits", most_track_edits),
                  "Split the take, or name its tracks with `label_from`.");
    }
    edits.push_back(TrackEditRow(layout, row).edit());
  }
  return edits;
}

}  // namespace recto
